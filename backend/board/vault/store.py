"""The vault: a file for each task, in the folder of its state."""

import heapq
import os
import shlex
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ...errors import Code, ForedeckError, too_new
from ...files import write_atomically
from ...folders import make_private, open_private
from ...model.base import now
from ...model.board import STATUSES, Column, Status, Task, Worker
from ...model.events import TrailEvent
from ...paths import shown
from ..store import TRAIL, Line, Step, Store, Transition, trail_events, trail_line
from ..views import prerequisite
from . import integrity, streams, task_file
from .queue import Queue
from .shelves import Shelves
from .task_file import Damaged

FORMAT_VERSION = 1
_FOLDERS = (*(f"tasks/{name}" for name in (*STATUSES, ".wip")), "agents", "events", "knowledge", "logs", "results")
_FEW = 500
"""Up to this many files of a folder are simply all read."""


def is_vault(folder: str) -> bool:
    """Any one state will do: git keeps no empty folder."""
    return any(os.path.isdir(os.path.join(folder, "tasks", status)) for status in STATUSES)


class _Unfit(Exception):
    """The file that was taken is not the task that the queue knew."""


class Vault(Store):
    def __init__(self, root: str, *, on_demand: bool = False) -> None:
        """With `on_demand`, it reads as empty until something is written."""
        self.name, self.address = shown(root), root
        self._on_demand = on_demand
        self._is_made = False
        self._shelves = Shelves(root)
        self._queue = Queue(self._shelves, self._path(TRAIL), self._is_met)
        self._queue_lock = threading.Lock()
        self._inspector = integrity.Inspector(self._shelves, self._mark_for_review)

    def make(self) -> bool:
        self._check_format()
        is_new = not is_vault(self.address)
        for folder in (*_FOLDERS, "scratch"):
            make_private(self._path(folder))
        if not os.path.exists(self._path("format")):
            write_atomically(self._path("format"), b"%d\n" % FORMAT_VERSION)
        self._is_made = True
        return is_new

    def verify(self) -> None:
        self._check_format()
        if not self._on_demand and not is_vault(self.address):
            message, suggestion = (
                f"There is no board in {self.name}.",
                f"foredeck init --vault {shlex.quote(self.name)}",
            )
            raise ForedeckError(Code.BOARD_UNAVAILABLE, message, field="vault", suggested_command=suggestion)

    def now(self) -> datetime:
        return now()

    def new_id(self) -> str:
        """The counter is a file's length, since appending is atomic without a lock."""
        self._ready()
        with open(self._path("tasks/.count"), "ab", buffering=0, opener=open_private) as counter:
            while True:
                counter.write(b".")
                if not self._shelves.is_taken(id := str(counter.tell())):
                    return id
                # The board was copied here, or has lost its counter.
                ids = (id for status in STATUSES for id in self._shelves.ids(status) if id.isdecimal() and len(id) < 7)
                counter.write(b"." * (max(map(int, ids), default=0) - counter.tell()))

    def add(self, step: Step) -> bool:
        self._ready()
        self._mark_for_review(step.task)
        if is_added := self._shelves.add(step.task):
            self._announce(step)
        return is_added

    def get(self, id: str) -> Task | None:
        try:
            return self._shelves.find(id) if task_file.ID.fullmatch(id) else None
        except Damaged as damage:
            raise self._damaged(id, damage) from None

    def change(self, id: str, transition: Transition) -> Task | None:
        while task := self.get(id):
            transition(task, now())  # One that is refused need not disturb the file.
            try:
                if changed := self._move(task.status, id, transition):
                    return changed
            except Damaged as damage:
                raise self._damaged(id, damage) from None
            self._recovered(self._shelves.sweep(only=id))
            time.sleep(0.002)
        return None

    def claim(self, capabilities: list[str], transition: Transition) -> Task | None:
        def if_fit(task: Task, at: datetime) -> Step:
            is_fit = task.suits(capabilities) and all(map(self._is_met, task.after))
            if not is_fit or integrity.twin_of(self._shelves, task.id):
                raise _Unfit
            return transition(task, at)

        with self._queue_lock:
            has_scanned = self._queue.catch_up()
            while (id := self._queue.pop(capabilities)) or not has_scanned:
                if not id:
                    self._queue.look_for_new()
                    has_scanned = True
                elif not integrity.twin_of(self._shelves, id):  # Taking it and putting it back would wake everyone.
                    with suppress(_Unfit, Damaged):
                        if task := self._move("pending", id, if_fit):
                            return task
        return None

    def tasks(self, column: Column, limit: int | None = None) -> list[Task]:
        status = "done" if column == "review" else column
        moving = {transit.id for transit in self._shelves.current_in_transit()}
        if column == "pending":
            with self._queue_lock:
                is_long = limit and self._shelves.has_more(status, max(_FEW, limit))
                found = self._queue.head(limit) if limit and is_long else self._queue.pending()
        elif column == "review":
            found = self._read("done", self._shelves.names(".review"))
        elif limit is not None and self._shelves.has_more(status, max(_FEW, limit)):
            found = self._latest(column, status, limit)
        else:
            found = self._read(status, self._shelves.ids(status))
        moving |= {transit.id for transit in self._shelves.current_in_transit()}
        found += filter(None, (prerequisite(self, id) for id in moving - {task.id for task in found}))
        found = [task for task in found if task.column == column]
        if column == "pending":
            return heapq.nsmallest(len(found) if limit is None else limit, found, key=lambda task: task.place)
        return sorted(found, key=lambda task: task.updated_at, reverse=True)[:limit]

    def counts(self) -> dict[Column, int]:
        ids = {status: self._shelves.ids(status) for status in STATUSES}
        counts = {status: len(found) for status, found in ids.items()}
        for transit in self._shelves.current_in_transit():
            if not any(transit.id in found for found in ids.values()):
                counts[transit.status] += 1
        review = len(self.tasks("review"))
        done = max(0, counts["done"] - review)
        pending, doing, failed = counts["pending"], counts["doing"], counts["failed"]
        return {"pending": pending, "doing": doing, "review": review, "done": done, "failed": failed}

    def workers(self) -> list[Worker]:
        found: list[Worker] = []
        for path in Path(self._path("agents")).glob("*.json"):
            with suppress(ValueError, OSError):  # Its next heartbeat writes it again.
                found.append(Worker.model_validate_json(path.read_bytes()))
        return found

    def put_worker(self, worker: Worker) -> None:
        self._ready()
        record = worker.model_dump_json(indent=2, exclude={"alive", "task"})
        write_atomically(self._path(f"agents/{worker.id}.json"), record.encode() + b"\n")

    def append(self, stream: str, lines: list[str]) -> None:
        self._ready()
        streams.append(self._path(stream), lines)

    def read(self, stream: str, since: int, limit: int) -> list[Line]:
        return streams.read(self._path(stream), since, limit)

    def last(self, stream: str, limit: int) -> list[Line]:
        return streams.last(self._path(stream), limit)

    def watch(self, wake: Callable[[], None], stop: threading.Event) -> None:
        from watchfiles import watch

        while not is_vault(self.address):  # To look at a board is no reason to make it.
            if stop.wait(0.2):
                return
        folders = [make_private(self._path(folder)) for folder in ("tasks/pending", "events")]
        rounds = watch(
            *folders, watch_filter=None, debounce=15, step=15, stop_event=stop, rust_timeout=100, yield_on_timeout=True
        )
        for round, changes in enumerate(rounds):
            if changes or round == 0:
                wake()

    def problems(self) -> list[str]:
        with self._queue_lock:
            unread = [shown(f"tasks/pending/{id}.json: {why}") for id, why in self._queue.problems.items()]
        return unread + [shown(f"tasks/damaged/{name} was set aside") for name in self._shelves.names("damaged")]

    def tidy(self) -> list[TrailEvent]:
        self._check_format()  # What a newer Foredeck has written is not damage.
        events = self._recovered(self._shelves.sweep())
        for id, text in self._inspector.scan():
            events.append(TrailEvent(type="task_set_aside", at=now(), task=shown(id), text=shown(text)))
            self.append(TRAIL, [trail_line("task_set_aside", now(), shown(id), None, shown(text))])
        return events

    def _move(self, status: Status, id: str, transition: Transition) -> Task | None:
        steps: list[Step] = []

        def change(task: Task) -> Task:
            steps.append(step := transition(task, now()))
            self._mark_for_review(step.task)
            return step.task

        return self._shelves.move(status, id, change, lambda: self._announce(steps[0]))

    def _announce(self, step: Step) -> None:
        if step.task.status == "done" and step.task.result is not None:
            with open(self._path(f"results/{step.task.id}.txt"), "wb", opener=open_private) as file:
                file.write(step.task.result.encode())
        if step.kind == "task_merged":  # Only now, since a task that is merged never comes back to review.
            Path(self._path(f"tasks/.review/{step.task.id}")).unlink(missing_ok=True)
        if step.kind:
            self.append(TRAIL, [step.line(step.task.updated_at)])

    def _mark_for_review(self, task: Task) -> None:
        """.review names at least every task in review, so that the column is found without reading all of done/."""
        if task.column == "review":
            open(self._path(f"tasks/.review/{task.id}"), "ab", opener=open_private).close()

    def _recovered(self, ids: list[str]) -> list[TrailEvent]:
        text = "It was left in the middle of a change, and is in its place again."
        if ids:
            self.append(TRAIL, [trail_line("task_recovered", now(), id, None, text) for id in ids])
        return [TrailEvent(type="task_recovered", at=now(), task=id, text=text) for id in ids]

    def _read(self, status: Status, ids: Iterable[str]) -> list[Task]:
        found: list[Task] = []
        for id in ids:
            with suppress(Damaged, OSError):
                found += filter(None, [self._shelves.read(status, id)])
        return found

    def _latest(self, column: Column, status: Status, limit: int) -> list[Task]:
        """Those that the trail names last. If they are too few, the highest numbers make up the rest."""
        kinds = ("task_done", "task_merged") if status == "done" else ("task_failed", "task_cancelled")
        found: dict[str, Task] = {}
        for line in streams.latest_holding(self._path(TRAIL), *kinds):
            named = (event.task for event in trail_events([line]) if event.type in kinds and event.task)
            found |= {task.id: task for task in self._read(status, named) if task.column == column}
            if len(found) >= limit:
                return list(found.values())
        highest = sorted(sorted(self._shelves.ids(status)), key=len)[-2 * limit :]
        return [*found.values(), *self._read(status, (id for id in highest if id not in found))]

    def _is_met(self, id: str) -> bool:
        return any(task.column == "done" for task in self._read("done", [id]))

    def _ready(self) -> None:
        if not self._is_made:
            self.make()

    def _check_format(self) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            version = Path(self._path("format")).read_text("utf-8-sig", errors="replace").strip()
            if version != str(FORMAT_VERSION):
                raise too_new(self.name, version[:20], FORMAT_VERSION)

    def _damaged(self, id: str, damage: Damaged) -> ForedeckError:
        return ForedeckError(Code.CONFIG_INVALID, f"The file of task {id} in {self.name} cannot be read: {damage}.")

    def _path(self, name: str) -> str:
        return f"{self.address}/{name}"
