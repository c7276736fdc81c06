"""runtimes.toml: what the user has changed about a runtime, and the runtimes that they have added."""

import os
from functools import cache
from typing import Any

from pydantic import ConfigDict, Field

from ..config.toml_file import TomlFile, as_written, lower_case
from ..folders import Folders
from ..model.base import Model
from ..model.programs import RuntimeName, Variables, Word
from ..redaction import remember, secrets_stored_in


class Override(Model):
    """With a `command`, under a name that nothing else has, it is a custom runtime."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    title: str | None = None
    command: Word | None = None
    args: list[Word] | None = None
    env: Variables = Field(default={}, repr=False)
    enabled: bool = True


class _Document(Model):
    model_config = ConfigDict(extra="forbid")

    runtimes: dict[RuntimeName, Override] = {}


class OverridesFile(TomlFile[dict[str, Override]]):
    def save(self, name: str, before: Override, after: Override) -> None:
        """Only the keys that differ are touched, so comments and another process's change to other keys survive."""
        import tomlkit

        old, new = (override.model_dump(exclude_defaults=True) for override in (before, after))
        with self.edit() as document:
            tables = document.setdefault(as_written(document, "runtimes"), tomlkit.table(is_super_table=True))
            table = tables.setdefault(name := as_written(tables, name), tomlkit.table())
            for key in Override.model_fields:
                if key not in new and key in old:
                    table.pop(as_written(table, key), None)
                elif new.get(key) != old.get(key):
                    table[as_written(table, key)] = new[key]
            if not table:
                del tables[name]
        if after.env:  # A file that was made by hand keeps its mode.
            os.chmod(self.path, 0o600)


@cache
def overrides_file(folders: Folders) -> OverridesFile:
    return OverridesFile(os.path.join(folders.config, "runtimes.toml"), _interpret)


def _interpret(data: dict[str, Any]) -> dict[str, Override]:
    data = lower_case(data)
    if isinstance(data.get("runtimes"), dict):
        tables = {name.lower(): lower_case(table) for name, table in data["runtimes"].items()}
        if len(tables) < len(data["runtimes"]):
            raise ValueError("a runtime has two tables")
        data["runtimes"] = tables
    overrides = _Document.model_validate(data).runtimes
    remember(secret for override in overrides.values() for secret in secrets_stored_in(override.env))
    return overrides
