"""A session and its turns, as every front end sees them."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from .base import Model

Approve = Literal["none", "reads", "edits", "all"]
Unanswered = Literal["wait", "reject"]
Outcome = Literal["completed", "blocked", "cancelled", "failed", "timed_out"]
State = Literal[
    "needs_you",
    "needs_login",
    "crashed",
    "paused",
    "stalled",
    "rate_limited",
    "cancelling",
    "working",
    "starting",
    "queued",
    "idle",
    "stopped",
]
"""In the order in which they need a person."""


class Usage(Model):
    """What one turn used, as far as its agent reports."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_read_tokens: int | None = None
    thought_tokens: int | None = None
    total_tokens: int | None = None
    cost: float | None = None


class QueuedPrompt(Model):
    id: int = Field(description="The number that its turn will have.")
    text: str
    attachments: list[str] = []


class Quota(Model):
    """One allowance of the account that the agent runs on."""

    label: str
    used_percent: float | None = None
    resets_at: datetime | None = None
    exhausted: bool = False


class Worktree(Model):
    folder: str
    branch: str
    origin: str = Field(description="The checkout that it came from.")
    base: str = Field(description="The branch that it came from, and merges into.")


class SessionServer(Model):
    """An MCP server on stdio that one session gets besides its agent's. It is stored and shown, so holds no secret."""

    name: str
    command: str = Field(description="An absolute path, or `foredeck` for this program.")
    args: list[str] = []
    env: dict[str, str] = Field(default={}, description="Besides the FOREDECK_* variables, which it always gets.")


class Binding(Model):
    """What ties a session to a named agent, through renames and restarts."""

    uid: str
    runtime: str = Field(description="The name or command line of the runtime that it runs on.")
    shared_home: bool = False
    model: str | None = Field(default=None, description="The one to ask its provider for.")
    kept: list[str] = Field(default=[], description="Fingerprints of the drift that it was started with.")
    briefed: str = Field(default="", description="A digest of the set-up that last went ahead of a prompt.")


class Session(Model):
    id: str
    name: str | None = None
    title: str | None = Field(default=None, description="The agent's own title, or the start of the first prompt.")
    keeps_title: bool = Field(default=False, description="The title was given, so the agent's own is not taken.")
    origin: str | None = Field(default=None, description="What made it, if not a person, such as `task 12`.")
    agent: str = Field(description="The name or command line that starts the agent.")
    runtime: str = Field(description="A short name for the program.")
    binding: Binding | None = None
    workspace: str
    worktree: Worktree | None = None
    servers: list[SessionServer] = []
    approve: Approve = "reads"
    unanswered: Unanswered = "wait"
    state: State = "idle"
    running: bool = Field(default=False, description="Whether the agent's process is up. A prompt starts it if not.")
    unread: bool = False
    activity: str = Field(default="", description="The last thing that happened, in a few words.")
    created_at: datetime
    active_at: datetime
    mode: str | None = None
    model: str | None = None
    turns: int = Field(default=0, description="The number of the latest prompt, queued ones included.")
    blocks: int = Field(default=0, description="The length of the transcript.")
    queue: list[QueuedPrompt] = []
    context_used: int | None = None
    context_size: int | None = None
    cost: float | None = None
    currency: str = "USD"
    spending_cap: float | None = None
    quotas: list[Quota] = []
    can_steer: bool = False
    remote_id: str | None = Field(default=None, description="The agent's own id for this conversation.")
    handed_from: str | None = Field(default=None, description="The session whose work this one took over.")
    has_context: bool = Field(default=False, description="Whether the agent has anything of it to remember.")
    chosen: dict[str, str | bool] = Field(default={}, description="Options that are set again when the agent restarts.")
    notes: list[str] = Field(default=[], description="What the agent will be told along with the next prompt.")

    @property
    def label(self) -> str:
        return self.name or self.title or self.agent_label

    @property
    def agent_label(self) -> str:
        """A named agent's name, or else its runtime's."""
        return self.agent if self.binding else self.runtime

    @property
    def program(self) -> str:
        """The name or command line of its runtime."""
        return self.binding.runtime if self.binding else self.agent

    @property
    def home(self) -> str:
        """The folder that it belongs to: its workspace or, for a worktree, the same place in the user's checkout."""
        return (
            self.worktree.origin + self.workspace.removeprefix(self.worktree.folder)
            if self.worktree
            else self.workspace
        )

    @property
    def places(self) -> set[str]:
        """The folders in which it is understood when no session is named.

        What a person types must not go to a task's or a job's session unasked, unless they are in its own worktree.
        """
        if self.origin:
            return {self.workspace} if self.worktree else set()
        return {self.workspace, self.home}


class Choice(Model):
    id: str
    name: str
    description: str | None = None


class Option(Model):
    """A setting that the agent offers. Its mode and its model are options too."""

    id: str
    name: str
    description: str | None = None
    category: str | None = None
    value: str | bool
    choices: list[Choice] = Field(default=[], description="Empty for an option that is on or off.")


class AgentCommand(Model):
    """A slash command or a skill of the agent's own."""

    id: str
    description: str = ""
    hint: str | None = None
    is_skill: bool = False


class Failure(Model):
    code: str
    message: str
    details: dict[str, Any] = {}


class Rejection(Model):
    id: int = Field(description="The proposal.")
    title: str
    decided_by: str


class TurnSummary(Model):
    turn: int
    outcome: Outcome
    stop_reason: str | None = Field(default=None, description="The agent's own word for how the turn ended.")
    rejected: list[Rejection] = []
    files_changed: list[str] = Field(default=[], description="By the turn's checkpoints and its tool calls.")
    usage: Usage | None = None
    context_lost: bool = Field(default=False, description="The agent could not resume, so it met this prompt afresh.")
    error: Failure | None = None
    seconds: float = 0


class TurnResult(TurnSummary):
    session_id: str
    text: str
