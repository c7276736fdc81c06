"""Finds the files that are no tasks, and sets them aside. Nothing is deleted."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from ...model.board import STATUSES, Status, Task
from .shelves import GRACE_SECONDS, Shelves
from .task_file import Damaged


def twin_of(shelves: Shelves, id: str) -> Status | None:
    """Where another task has the id of a pending one. To run that would overwrite the other."""
    return next((status for status in STATUSES[1:] if os.path.lexists(shelves.path(status, id))), None)


class Inspector:
    def __init__(self, shelves: Shelves, on_sound: Callable[[Task], None]) -> None:
        self._shelves, self._on_sound = shelves, on_sound
        self._sound_until = 0.0

    def scan(self) -> list[tuple[str, str]]:
        """The id of each that was set aside, and why. A file is read again only after it has changed."""
        began, found = time.time(), list[tuple[str, str]]()
        for status in STATUSES:
            for id in self._shelves.ids(status):
                with suppress(FileNotFoundError):
                    if (why := self._fault(status, id)) and (kept := self._shelves.set_aside(status, f"{id}.json")):
                        found.append((id, f"Set aside as {kept}: {why}."))
        self._sound_until = began - 2 * GRACE_SECONDS
        return found

    def _fault(self, status: Status, id: str) -> str | None:
        path = self._shelves.path(status, id)
        if os.lstat(path).st_ctime < self._sound_until:
            return None
        try:
            if task := self._shelves.read(status, id):
                self._on_sound(task)
            twin = status == "pending" and twin_of(self._shelves, id)
            why = f"a task in {twin}/ has the same id" if twin else None
        except Damaged as damage:
            why = str(damage)
        except PermissionError:  # It may be sound, and another user's.
            return None
        # Someone may still be writing it, or it has moved on and come back.
        return why if why and self._shelves.has_settled(path) else None
