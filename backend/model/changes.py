"""What turns did to the workspace."""

from typing import Literal

from pydantic import Field

from .base import Model
from .proposals import FileDiff


class ChangedFile(FileDiff):
    status: Literal["added", "modified", "deleted"]
    note: Literal["binary", "link", "mode changed"] | None = None
    is_cut: bool = Field(default=False, description="The patch is too long, or one of too many, to be given whole.")
    named: bool = Field(default=True, description="A tool call of the turn said that it changed this file.")
    shared_with: str | None = Field(
        default=None, description="Another session that may have changed it at the same time."
    )
    undone_hunks: list[int] = Field(default=[], description="Hunks of the patch, from 1, that have been undone.")


class TurnChanges(Model):
    id: int = Field(description="The turn.")
    prompt: str
    files: list[ChangedFile]
    not_covered: list[str] = Field(default=[], description="Very large or unreadable files, and nested repositories.")


class Reverted(Model):
    session_id: str
    turn: int
    action: Literal["undo", "redo"]
    done: bool = Field(description="False for a preview.")
    summary: str = Field(description="What it does, and what is in doubt, in a few sentences.")
    files: list[ChangedFile] = Field(description="What happens to each file as it is now.")
