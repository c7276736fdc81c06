"""What the log holds. Everything that a front end shows is folded from these."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Model
from .blocks import Level, PlanEntry, ToolCall
from .board import BoardSnapshot, BoardStatus, Card
from .proposals import Proposal
from .sessions import AgentCommand, Option, QueuedPrompt, Session, TurnSummary
from .terminals import Screen, Terminal


class _Event(Model):
    """The log fills in these four."""

    seq: int = 0
    at: datetime = datetime.fromtimestamp(0, UTC)
    session_id: str = ""
    turn: int = 0


class SessionUpdated(_Event):
    type: Literal["session_updated"] = "session_updated"
    session: Session


class SessionDeleted(_Event):
    type: Literal["session_deleted"] = "session_deleted"


class OptionsChanged(_Event):
    type: Literal["options_changed"] = "options_changed"
    options: list[Option]


class CommandsChanged(_Event):
    type: Literal["commands_changed"] = "commands_changed"
    commands: list[AgentCommand]


class TurnQueued(_Event):
    type: Literal["turn_queued"] = "turn_queued"
    prompt: QueuedPrompt


class RawUpdate(_Event):
    """An update that Foredeck does not understand, as it came. One too large for the log is in the file `payload`."""

    type: Literal["raw_update"] = "raw_update"
    update: Any = None
    payload: str | None = None


class ProposalDecided(_Event):
    """The policy or a rule allowed something, so it never waited and has no block."""

    type: Literal["proposal_decided"] = "proposal_decided"
    proposal: Proposal


class BlockEvent(_Event):
    """An event that makes or changes one block of the transcript."""

    block: int


class TurnStarted(BlockEvent):
    type: Literal["turn_started"] = "turn_started"
    text: str
    attachments: list[str] = []


class TextAdded(BlockEvent):
    type: Literal["message", "thought", "user_message"]
    text: str
    continues: bool = False


class ToolCallUpdated(BlockEvent):
    type: Literal["tool_call"] = "tool_call"
    call: ToolCall


class ToolOutput(BlockEvent):
    type: Literal["tool_output"] = "tool_output"
    text: str
    keep: int | None = Field(default=None, description="If set, the output so far is first cut to this length.")


class PlanUpdated(BlockEvent):
    type: Literal["plan"] = "plan"
    entries: list[PlanEntry] = []
    text: str = ""


class ProposalChanged(BlockEvent):
    type: Literal["proposal_opened", "proposal_stale", "proposal_closed"]
    proposal: Proposal


class Notice(BlockEvent):
    type: Literal["notice"] = "notice"
    level: Level = "info"
    text: str


class TurnEnded(BlockEvent):
    type: Literal["turn_ended"] = "turn_ended"
    summary: TurnSummary


class TerminalsChanged(_Event):
    """This and the next two go only to a terminal's watchers. They are never logged, and have no number."""

    type: Literal["terminals_changed"] = "terminals_changed"
    terminals: list[Terminal]


class ScreenChanged(_Event):
    type: Literal["screen_changed"] = "screen_changed"
    terminal: str
    screen: Screen


class TerminalPrinted(_Event):
    type: Literal["terminal_printed"] = "terminal_printed"
    terminal: str
    text: str


class Progress(_Event):
    """How far a long command has come. It goes only to that command's caller."""

    type: Literal["progress"] = "progress"
    text: str
    done: int | None = None
    total: int | None = None


TrailKind = Literal[
    "task_created",
    "task_edited",
    "task_claimed",
    "task_updated",
    "task_done",
    "task_requeued",
    "task_released",
    "task_failed",
    "task_cancelled",
    "task_retried",
    "task_revised",
    "task_merged",
    "task_recovered",
    "task_set_aside",
    "result_refused",
    "worker_started",
    "worker_stopped",
    "worker_stale",
    "message_sent",
]


class TrailEvent(_Event):
    """From a board's own trail, not from the log: its `seq` is a cursor of that trail, which rises but skips."""

    type: TrailKind
    task: str | None = None
    worker: str | None = None
    text: str = ""


class BoardShown(_Event):
    """This and the next go only to a board's watchers. It replaces all that they hold."""

    type: Literal["board_shown"] = "board_shown"
    board: BoardSnapshot


class BoardChanged(_Event):
    type: Literal["board_changed"] = "board_changed"
    status: BoardStatus
    cards: list[Card] = Field(description="Those that are new or differ.")
    order: list[str] = Field(description="The ids of all the cards to show, as in a snapshot.")
    problems: list[str]


class Logged(_Event):
    """Lines of a worker's log. They go only to the caller of `worker` or `logs`."""

    type: Literal["logged"] = "logged"
    worker: str
    text: str


Event = Annotated[
    SessionUpdated
    | SessionDeleted
    | OptionsChanged
    | CommandsChanged
    | TurnQueued
    | RawUpdate
    | ProposalDecided
    | TurnStarted
    | TextAdded
    | ToolCallUpdated
    | ToolOutput
    | PlanUpdated
    | ProposalChanged
    | Notice
    | TurnEnded
    | TerminalsChanged
    | ScreenChanged
    | TerminalPrinted
    | Progress
    | TrailEvent
    | BoardShown
    | BoardChanged
    | Logged,
    Field(discriminator="type"),
]

OnEvents = Callable[[list[Event]], Awaitable[None]]
"""Takes the next events of a stream. The stream waits for it."""
