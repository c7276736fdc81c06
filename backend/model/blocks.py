"""The pieces of a transcript. A block keeps its index for good; later events change it in place."""

from typing import Annotated, Literal

from pydantic import Field

from .base import Model
from .proposals import Decider, FileDiff, Proposal
from .sessions import TurnSummary

ToolStatus = Literal["pending", "in_progress", "completed", "failed", "unfinished"]
Level = Literal["info", "warning", "error"]


class ToolCall(Model):
    id: str
    title: str
    kind: str = "other"
    name: str | None = None
    status: ToolStatus = "pending"
    command: str | None = None
    paths: list[str] = []
    diffs: list[FileDiff] = []
    exit_code: int | None = None
    approved_by: Decider | None = None
    payload: str | None = Field(default=None, description="A file with all the output, if the block has only a part.")

    @property
    def is_open(self) -> bool:
        return self.status in ("pending", "in_progress")


class PlanEntry(Model):
    content: str
    status: str = "pending"


class _Block(Model):
    id: int = Field(description="Its place in the transcript, from 0.")
    turn: int
    text: str = ""


class UserBlock(_Block):
    kind: Literal["user"] = "user"
    attachments: list[str] = []


class MessageBlock(_Block):
    """`text` is Markdown."""

    kind: Literal["message", "thought"] = "message"
    continues: bool = Field(default=False, description="It goes on from the block before, which was full.")


class ToolBlock(_Block):
    """`text` is the tool's output."""

    kind: Literal["tool"] = "tool"
    call: ToolCall


class PlanBlock(_Block):
    """A plan is `entries` or Markdown `text`. With neither, the agent withdrew it."""

    kind: Literal["plan"] = "plan"
    entries: list[PlanEntry] = []


class ProposalBlock(_Block):
    kind: Literal["proposal"] = "proposal"
    proposal: Proposal


class NoticeBlock(_Block):
    kind: Literal["notice"] = "notice"
    level: Level = "info"


class TurnEndBlock(_Block):
    kind: Literal["turn_end"] = "turn_end"
    summary: TurnSummary


Block = Annotated[
    UserBlock | MessageBlock | ToolBlock | PlanBlock | ProposalBlock | NoticeBlock | TurnEndBlock,
    Field(discriminator="kind"),
]
