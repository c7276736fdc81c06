"""TOML files that people edit."""

import tomllib
from collections.abc import Callable
from typing import Any

from .edited_file import FORMAT_VERSION, EditedFile, T


class TomlFile(EditedFile[T]):
    _EMPTY = f"format = {FORMAT_VERSION}\n"

    def _load(self, text: str) -> dict[str, Any]:
        return tomllib.loads(text)

    def _open(self, text: str) -> tuple[Any, Callable[[], str]]:
        import tomlkit

        document = tomlkit.parse(text)
        return document, document.as_string


def plain_key(key: str) -> str:
    return key.lower().replace("-", "_")


def as_written(table: Any, key: str) -> str:
    """The person's own spelling of a key, if the table has it."""
    return next((written for written in table if key in (written.lower(), plain_key(written))), key)


def lower_case(table: Any, *words: str) -> Any:
    """A table with its keys, and the values of the keys in `words`, as people may type them in either case."""
    if not isinstance(table, dict):
        return table
    items: dict[str, Any] = table  # pyright: ignore[reportUnknownVariableType]
    lowered = {plain_key(key): value for key, value in items.items()}
    if len(lowered) < len(items):
        twice = next(key for key in lowered if sum(plain_key(written) == key for written in items) > 1)
        raise ValueError(f"{twice} is set twice")
    return {key: value.lower() if key in words and isinstance(value, str) else value for key, value in lowered.items()}
