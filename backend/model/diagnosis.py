"""What `diagnose` finds."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field

from .base import Model
from .cron import JobRun
from .sessions import State

Subject = Literal["daemon", "conversation", "provider", "mcp", "job", "team"]
Standing = Literal["ok", "failing", "unchecked", "off"]


class Hint(Model):
    id: str = Field(description="What it is about.")
    subject: Subject
    label: str
    cause: str = Field(description="A stable word, such as `proposal`, `login` or `crashed`.")
    message: str
    suggested_command: str | None = None


class BackendHealth(Model):
    status: Literal["ok", "degraded"]
    version: str
    build: str
    via: Literal["daemon", "local"]
    pid: int
    started_at: datetime | None
    memory_bytes: int
    store_bytes: int
    free_bytes: int = Field(description="On the store's disk.")
    agents: int = Field(description="How many are running.")
    seq: int = Field(description="The last event.")
    log: str
    hints: list[Hint]


class Conversation(Model):
    id: str
    label: str
    state: State
    running: bool
    agent: str
    runtime: str
    model: str | None
    workspace: str
    origin: str | None
    turns: int
    queued: int
    activity: str
    active_at: datetime
    cost: float | None
    currency: str
    hints: list[Hint] = []


class Message(Model):
    id: int = Field(description="Its block in the transcript.")
    turn: int
    at: datetime
    kind: str
    text: str
    truncated: bool
    is_error: bool


class Part(Model):
    """A provider, an MCP server, a job or a team, and how it stands."""

    id: str
    name: str
    status: Standing
    detail: str = Field(description="Its state in a few words.")
    checked_at: datetime | None = None


class ProviderPart(Part):
    platform: str
    models: list[str]
    latency_ms: int | None


class ServerPart(Part):
    tool_count: int | None = Field(description="As of its last test.")


class JobPart(Part):
    next_run_at: datetime | None
    last_run: JobRun | None


class MemberState(Model):
    id: str
    task: str | None
    conversation_id: str | None
    state: State | None


class TeamPart(Part):
    members: list[MemberState]


class Tally(Model):
    total: int
    enabled: int
    failing: int


class Summary(Tally):
    hints: list[Hint]


class ProvidersSummary(Summary):
    items: list[ProviderPart]


class ServersSummary(Summary):
    items: list[ServerPart]


class JobsSummary(Summary):
    items: list[JobPart]


class TeamsSummary(Summary):
    items: list[TeamPart]


class Diagnosis(Model):
    health: BackendHealth
    conversations: dict[State, int] = Field(description="How many are in each state.")
    running_conversations: list[Conversation] = Field(description="Those at work or stuck; the 50 most urgent.")
    providers: Tally
    mcp: Tally
    cron: Tally
    teams: Tally
    spent_today: dict[str, float] = Field(description="By currency.")
    hints: list[Hint] = Field(description="Those of everything above.")


class Cost(Model):
    id: str
    day: date = Field(description="In the machine's time zone.")
    agent: str
    amount: float
    currency: str
    sessions: int


class LogEntry(Model):
    id: int = Field(description="Where in its file it starts.")
    at: str | None = Field(description="In the machine's time zone.")
    level: str
    source: str
    text: str


class LogTail(Model):
    path: str
    entries: list[LogEntry] = Field(description="Oldest first.")
    complete: bool = Field(description="Whether it searched back to the start of the log.")


class RawReply(Model):
    path: str
    command: str = Field(description="The command that answered.")
    escape_hatch: Literal[True] = True
    truncated: bool
    bytes: int = Field(description="The size of the whole reply.")
    body: Any = Field(description="The command's `data`, or if that is too long the start of its JSON, as text.")
