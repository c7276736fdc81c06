"""What a board needs of the place that holds it. These calls block, and any thread may make them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from ..model.board import Column, Task, Worker
from ..model.events import TrailEvent, TrailKind

TRAIL, MESSAGES = "events/trail.ndjson", "events/messages.ndjson"
"""Streams of lines, named as a vault's files are. Each worker's log is another."""


def log_of(worker: str) -> str:
    return f"logs/{worker}.log"


class Step(NamedTuple):
    """A task's next state, and what the trail says of it."""

    task: Task
    kind: TrailKind | None = None
    text: str = ""

    def line(self, at: datetime) -> str:
        assert self.kind
        return trail_line(self.kind, at, self.task.id, self.task.agent, self.text)


Transition = Callable[[Task, datetime], Step]
"""Given the task and the store's time. It may be called again, so it has no effects; if it raises, nothing changes."""


class Line(NamedTuple):
    cursor: int
    text: str


class Store(ABC):
    name: str
    """For people: it holds no password."""
    address: str
    """What `--vault` would take. It may hold a password."""

    @abstractmethod
    def make(self) -> bool:
        """Set it up. Whether it is new."""

    @abstractmethod
    def verify(self) -> None:
        """Refuse a place that holds no board, or one of a newer format."""

    @abstractmethod
    def now(self) -> datetime: ...

    @abstractmethod
    def new_id(self) -> str: ...

    @abstractmethod
    def add(self, step: Step) -> bool:
        """False if the id is taken."""

    @abstractmethod
    def get(self, id: str) -> Task | None: ...

    @abstractmethod
    def change(self, id: str, transition: Transition) -> Task | None:
        """Atomically. None if there is no such task."""

    @abstractmethod
    def claim(self, capabilities: list[str], transition: Transition) -> Task | None:
        """Change the first pending task that suits them and whose prerequisites are met. No other caller gets it."""

    @abstractmethod
    def tasks(self, column: Column, limit: int | None = None) -> list[Task]:
        """Pending ones in the order of the queue; others, the last changed first."""

    @abstractmethod
    def counts(self) -> dict[Column, int]: ...

    @abstractmethod
    def workers(self) -> list[Worker]: ...

    @abstractmethod
    def put_worker(self, worker: Worker) -> None: ...

    @abstractmethod
    def append(self, stream: str, lines: list[str]) -> None: ...

    @abstractmethod
    def read(self, stream: str, since: int, limit: int) -> list[Line]:
        """The lines after a cursor. None is ever added before one that has been read."""

    @abstractmethod
    def last(self, stream: str, limit: int) -> list[Line]: ...

    @abstractmethod
    def watch(self, wake: Callable[[], None], stop: threading.Event) -> None:
        """Until stopped, call `wake` when the trail or the queue may have changed, and once when watching begins."""

    def problems(self) -> list[str]:
        """What has been found that is no task."""
        return []

    def tidy(self) -> list[TrailEvent]:
        """Mend what a killed process or a careless hand has left, and say what was done."""
        return []

    def close(self) -> None:  # noqa: B027
        pass


def trail_line(kind: TrailKind, at: datetime, task: str | None, worker: str | None, text: str = "") -> str:
    event = TrailEvent(type=kind, at=at, task=task, worker=worker, text=text)
    return event.model_dump_json(exclude_defaults=True)


def trail_events(lines: list[Line]) -> list[TrailEvent]:
    """A line that a full disk or a hand has spoilt is passed over."""
    events: list[TrailEvent] = []
    for line in lines:
        try:
            events.append(TrailEvent.model_validate_json(line.text).model_copy(update={"seq": line.cursor}))
        except ValueError:
            continue
    return events
