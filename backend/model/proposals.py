"""What waits for a person, and the rules that answer for them."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Model

Status = Literal["pending", "approved", "rejected", "edited", "answered", "cancelled"]
Decider = Literal["person", "policy", "rule", "unanswered", "system"]
Scope = Literal["session", "project", "user"]
Answer = str | int | float | bool | list[str]
ToolKind = Literal["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"]


class FileDiff(Model):
    path: str
    patch: str = Field(description="Unified hunks, without file headers.")
    added: int
    removed: int
    created: bool = False
    payload: str | None = Field(default=None, description="A file with the whole patch, if `patch` is only a part.")


class ProposalOption(Model):
    id: str
    name: str
    kind: str


class FormField(Model):
    """One field of a question."""

    id: str
    title: str
    description: str | None = None
    type: Literal["string", "number", "integer", "boolean", "array"]
    required: bool = False
    default: Answer | None = None
    choices: dict[str, str] = Field(default={}, description="The label of each value, where only some are allowed.")
    minimum: float | None = Field(default=None, description="Of a number, or of the length of a string or an array.")
    maximum: float | None = None
    secret: bool = Field(default=False, description="Whether what is typed is masked.")


class Proposal(Model):
    id: int
    session_id: str
    session_label: str
    turn: int
    kind: Literal["permission", "choice", "form", "link"] = Field(
        description="A choice takes one of `options`, a form its `fields`, and a link a visit to `url`."
    )
    title: str
    tool_kind: str | None = None
    tool: str | None = Field(default=None, description="The agent's name for the tool.")
    tool_call_id: str | None = None
    command: str | None = None
    cwd: str | None = None
    paths: list[str] = Field(default=[], description="Real paths, relative to the workspace where they are inside it.")
    diffs: list[FileDiff] = []
    detail: str = ""
    options: list[ProposalOption] = []
    fields: list[FormField] = []
    url: str | None = None
    stale: bool = Field(default=False, description="A file has changed since the diff was proposed.")
    status: Status = "pending"
    decided_by: Decider | None = None
    reason: str | None = None
    option_id: str | None = None
    created_at: datetime
    decided_at: datetime | None = None


class Rule(Model):
    id: str
    effect: Literal["allow", "deny"]
    kind: ToolKind | None = None
    command: str | None = None
    path: str | None = None
    tool: str | None = None
    project: str | None = Field(default=None, description="Only for workspaces in this folder.")
    session: str | None = Field(default=None, description="Only for this session.")

    @property
    def scope(self) -> Scope:
        return "session" if self.session else "project" if self.project else "user"
