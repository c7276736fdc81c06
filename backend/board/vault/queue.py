"""One process's picture of pending/, so that a claim need not read the folder.

It is only a guide: a claim checks the file that it has taken. The trail keeps the picture up to date, and a scan finds
what was written by hand. Scans are spaced so that they take a small share of the time, however long the queue.
"""

import heapq
import os
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime

from ...model.board import Task
from ..store import trail_events
from . import streams
from .shelves import Shelves
from .task_file import Damaged, skim

_REST_PER_SCAN = 20
_MOST_EVENTS = 5000
_REQUEUES = ("created", "edited", "requeued", "released", "retried", "revised", "recovered")

Place = tuple[int, datetime, str]


class Queue:
    """Not for two threads at once."""

    def __init__(self, shelves: Shelves, trail: str, is_met: Callable[[str], bool]) -> None:
        self._shelves, self._trail, self._is_met = shelves, trail, is_met
        self._known: dict[str, tuple[object, Task | str]] = {}
        """By id: the file's stamp, and its task or what is wrong with it."""
        self._by_role: defaultdict[str, list[Place]] = defaultdict(list)
        self._waiting_for: defaultdict[str, list[Task]] = defaultdict(list)
        self._cursor = 0
        self._next_scan = 0.0

    @property
    def problems(self) -> dict[str, str]:
        return {id: found for id, (_, found) in self._known.items() if isinstance(found, str)}

    def catch_up(self) -> bool:
        """Whether that took a scan."""
        if time.monotonic() < self._next_scan:
            lines = streams.read(self._trail, self._cursor, _MOST_EVENTS)
            if len(lines) < _MOST_EVENTS:
                self._cursor = lines[-1].cursor if lines else self._cursor
                for event in trail_events(lines):
                    self._notice(event.type.removeprefix("task_"), event.task or "")
                return False
        self._scan()
        return True

    def pending(self) -> list[Task]:
        """All of them, in no order. Only the files that have changed are read."""
        return self._take_in(self._shelves.ids("pending"))

    def head(self, limit: int) -> list[Task]:
        """At least the first so many, in no order. What is wrong with a file further back may go unnoticed."""
        places = {id: skim(self._shelves.path("pending", id), id) for id in self._shelves.ids("pending")}
        first = [id for *_, id in heapq.nsmallest(limit, filter(None, places.values()))]
        return self._take_in([*first, *(id for id, place in places.items() if not place)])

    def _take_in(self, ids: list[str]) -> list[Task]:
        self._next_scan = 0
        self._known = {id: found for id in ids if (found := self._look(id))}
        return [found for _, found in self._known.values() if not isinstance(found, str)]

    def _scan(self) -> None:
        began, self._cursor = time.thread_time(), streams.end(self._trail)
        self._by_role.clear()
        self._waiting_for.clear()
        for task in self.pending():
            self._push(task)
        self._next_scan = time.monotonic() + (time.thread_time() - began) * _REST_PER_SCAN

    def look_for_new(self) -> None:
        """A tenth of the cost of a scan. A file that could not be read may have been only half written."""
        for id in (set(self._shelves.ids("pending")) - self._known.keys()) | self.problems.keys():
            self._notice("created", id)

    def pop(self, capabilities: list[str]) -> str | None:
        heaps = [self._by_role[role] for role in {"", *map(str.lower, capabilities)}]
        while heap := min(filter(None, heaps), key=lambda heap: heap[0], default=None):
            place = heapq.heappop(heap)
            _, task = self._known.get(place[2], (None, None))
            if not isinstance(task, Task) or task.place != place or not task.suits(capabilities):
                continue
            if unmet := next((id for id in task.after if id in self._waiting_for or not self._is_met(id)), None):
                self._waiting_for[unmet].append(task)
            else:
                return task.id
        return None

    def _notice(self, what: str, id: str) -> None:
        for task in self._waiting_for.pop(id, ()):
            self._push(task)
        if what == "claimed":
            self._known.pop(id, None)
        elif what in _REQUEUES and (found := self._look(id)):
            self._known[id] = found
            if isinstance(found[1], Task):
                self._push(found[1])

    def _push(self, task: Task) -> None:
        heapq.heappush(self._by_role[task.role.lower()], task.place)

    def _look(self, id: str) -> tuple[object, Task | str] | None:
        try:
            facts = os.lstat(self._shelves.path("pending", id))
            stamp = facts.st_ctime_ns, facts.st_ino, facts.st_size
        except FileNotFoundError:
            return None
        if (known := self._known.get(id)) and known[0] == stamp:
            return known
        try:
            return (stamp, task) if (task := self._shelves.read("pending", id)) else None
        except (Damaged, OSError) as error:
            return stamp, str(error)
