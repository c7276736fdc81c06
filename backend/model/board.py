"""The board's records."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import AwareDatetime, Field, StringConstraints

from .base import Model

Status = Literal["pending", "doing", "done", "failed"]
Column = Literal["pending", "doing", "review", "done", "failed"]
"""Review is no state of the store: it is a done task whose branch is not merged."""
Priority = Literal["low", "normal", "high", "critical"]

STATUSES: tuple[Status, ...] = get_args(Status)
COLUMNS: tuple[Column, ...] = get_args(Column)
RANKS: dict[str, int] = {priority: rank for rank, priority in enumerate(reversed(get_args(Priority)))}
MOST_ATTEMPTS = 3
"""A task has failed once this many runs have, or this many leases have expired."""

WORKER_ID = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
Description = Annotated[str, Field(max_length=100_000, pattern=r"^\s*[^\s\x00][^\x00]*$")]
Role = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^[^,\x00-\x1f]*$")]


class Work(Model):
    """Where an agent does a task. It outlasts an attempt, so that the next goes on from it."""

    session: str | None = None
    repository: str | None = Field(default=None, description="The checkout on the worker's machine.")
    folder: str | None = Field(default=None, description="The worktree on the worker's machine.")
    branch: str | None = None
    base: str | None = Field(default=None, description="The branch that it is to be merged into.")
    start: str | None = Field(default=None, description="The commit of the base that it builds on.")
    commit: str | None = Field(default=None, description="The tip of the branch when the task was done.")
    remote: str | None = Field(default=None, description="The git remote that has the branch.")
    merged: str | None = Field(default=None, description="The commit of the base that took the work in.")
    comments: list[str] = Field(default_factory=list[str], description="From review, for the next attempt.")


class Task(Model):
    id: str
    description: Description
    role: Role = Field(default="", description="The capability that a worker needs. Empty for any worker.")
    priority: Priority = "normal"
    metadata: dict[str, str] = Field(default_factory=dict[str, str])
    after: list[str] = Field(default_factory=list[str], description="Its prerequisites.")
    check: str | None = Field(default=None, description="A shell command that must pass before it is done.")
    status: Status = "pending"
    created_at: AwareDatetime
    updated_at: AwareDatetime
    agent: str | None = Field(default=None, description="The worker that has it, or had it last.")
    claim: str | None = Field(default=None, description="Names one run. Only that run's result is accepted.")
    lease_expires_at: AwareDatetime | None = None
    retry_count: int = 0
    release_count: int = 0
    last_error: str | None = None
    result: str | None = None
    work: Work | None = None

    @property
    def column(self) -> Column:
        is_unmerged = self.work is not None and bool(self.work.branch) and not self.work.merged
        return "review" if self.status == "done" and is_unmerged else self.status

    @property
    def place(self) -> tuple[int, datetime, str]:
        """In the queue: the highest priority first, then the oldest."""
        return RANKS[self.priority], self.created_at, self.id

    def suits(self, capabilities: list[str]) -> bool:
        return not self.role or self.role.lower() in (capability.lower() for capability in capabilities)


class Blocker(Model):
    """A prerequisite that is not met: one that is met is in the column `done`."""

    id: str
    column: Column | Literal["missing"]


class Card(Task):
    """A task as people see it, with what follows from the rest of the board."""

    in_column: Column
    blockers: list[Blocker]


class Worker(Model):
    id: Annotated[str, Field(pattern=WORKER_ID)]
    capabilities: list[str] = []
    agent: str | None = Field(default=None, description="The agent that does its tasks. None if a command does.")
    team: str | None = None
    host: str = ""
    pid: int = 0
    process_started: float = Field(default=0, description="With the pid, this names one process.")
    heartbeat_at: AwareDatetime | None = None
    stopped: bool = Field(default=False, description="Whether it left in good order.")
    alive: bool = False
    task: str | None = Field(default=None, description="The task that it has now.")


class Message(Model):
    id: int = Field(default=0, description="It rises, so it serves as a cursor.")
    at: AwareDatetime
    sender: str
    to: str | None = Field(default=None, description="A worker. None for all of them.")
    text: str


class BoardStatus(Model):
    id: str = Field(description="The board's folder or address, without any password.")
    counts: dict[Column, int]
    workers: list[Worker]


class BoardSnapshot(BoardStatus):
    seq: int = Field(description="The trail's cursor: follow from here to miss nothing.")
    cards: list[Card] = Field(description="The first of each column, in order, without their results.")
    problems: list[str] = Field(description="Files that could not be read as tasks.")
