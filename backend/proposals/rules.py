"""rules.toml. It is in the user's config folder, so nothing in a cloned repository can add a rule."""

import hashlib
import json
import os
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ..config.toml_file import TomlFile, lower_case
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.base import Model
from ..model.proposals import Rule, ToolKind
from ..model.sessions import Session
from ..paths import is_within


class _Written(Model):
    """A rule as it stands in the file. A misspelt key is refused: ignoring it would widen the rule."""

    model_config = ConfigDict(extra="forbid")
    effect: Literal["allow", "deny"]
    kind: ToolKind | None = None
    command: str | None = Field(default=None, pattern=r"\S")
    path: str | None = Field(default=None, min_length=1)
    tool: str | None = None
    project: str | None = Field(default=None, pattern="^[/~]")
    session: str | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _matches_something(self) -> "_Written":
        if not (self.kind or self.command or self.path or self.tool):
            raise ValueError("a rule needs a kind, a command, a path or a tool")
        return self

    def rule(self) -> Rule:
        fields = self.model_dump(exclude_none=True)
        return Rule(id=hashlib.sha256(json.dumps(fields).encode()).hexdigest()[:6], **fields)


def _any_case(table: Any) -> Any:
    return lower_case(table, "effect", "kind")


class _File(Model):
    model_config = ConfigDict(extra="forbid")
    rules: list[Annotated[_Written, BeforeValidator(_any_case)]] = []


def _interpret(data: dict[str, Any]) -> list[Rule]:
    return [written.rule() for written in _File.model_validate(lower_case(data)).rules]


class Rules:
    def __init__(self, folders: Folders) -> None:
        self._file = TomlFile(os.path.join(folders.config, "rules.toml"), _interpret)
        self.lent: dict[str, list[Rule]] = {}
        """By session: what Foredeck itself allows it for a while. These are never saved."""

    def all(self) -> list[Rule]:
        return self._file.read()

    def of(self, session: Session) -> list[Rule]:
        return [
            rule
            for rule in (*self.all(), *self.lent.get(session.id, ()))
            if rule.session in (None, session.id)
            and (not rule.project or is_within(session.home, os.path.realpath(os.path.expanduser(rule.project))))
        ]

    def add(self, **fields: Any) -> Rule:
        import tomlkit

        written = _Written(**fields)
        if (rule := written.rule()) not in self.all():
            with self._file.edit() as document:
                document.setdefault(_list_key(document), tomlkit.aot()).append(written.model_dump(exclude_none=True))
        return rule

    def remove(self, rule_id: str) -> Rule:
        if not (removed := self.remove_where(lambda rule: rule.id == rule_id)):
            suggestion = "foredeck proposal rules list"
            raise ForedeckError(
                Code.RULE_NOT_FOUND, f"No rule has the id {rule_id}.", field="id", suggested_command=suggestion
            )
        return removed[0]

    def remove_where(self, test: Callable[[Rule], bool]) -> list[Rule]:
        if removed := [rule for rule in self.all() if test(rule)]:
            with self._file.edit() as document:
                for place, rule in reversed(
                    list(enumerate(_interpret({"rules": document[_list_key(document)].unwrap()})))
                ):
                    if test(rule):
                        del document[_list_key(document)][place]
        return removed


def _list_key(document: Any) -> str:
    return next((key for key in document if key.lower() == "rules"), "rules")
