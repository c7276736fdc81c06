"""The folders of tasks, and how a file moves between them.

A change takes no lock, which a paused process would keep from everyone. It is three renames:

    STATE/ID.json      -> .wip/KEY.held      take it; of many, one wins
    (write .wip/KEY.draft)
    .wip/KEY.held      -> .wip/KEY.spent     commit; it fails if the janitor has put the task back
    .wip/KEY.draft     -> STATE/ID.json      publish; after the commit anyone may do this

So a process can die or sleep between any two, and the janitor may act at any time: the task is never lost or doubled.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...folders import make_private, open_private
from ...model.board import STATUSES, Status, Task
from . import task_file
from .task_file import Damaged

GRACE_SECONDS = 2
"""After this long in .wip, a change is taken to be abandoned. Too short a time costs only a repeat."""


class Transit(NamedTuple):
    """A file in .wip, named ID.STATE.NONCE.STAGE. STATE is where it came from or, for a draft, where it goes."""

    id: str
    status: Status
    nonce: str
    stage: str


class Shelves:
    def __init__(self, root: str) -> None:
        self.root = os.path.join(root, "tasks")

    def path(self, status: Status, id: str) -> str:
        return f"{self.root}/{status}/{id}.json"

    def names(self, folder: str) -> list[str]:
        try:
            return os.listdir(f"{self.root}/{folder}")
        except FileNotFoundError:
            return []

    def ids(self, status: Status) -> list[str]:
        return [name[:-5] for name in self.names(status) if name[-5:] == ".json" and name[0] != "."]

    def has_more(self, status: Status, than: int) -> bool:
        with suppress(FileNotFoundError), os.scandir(f"{self.root}/{status}") as entries:
            return any(islice(entries, than, None))
        return False

    def in_transit(self) -> list[Transit]:
        parts = (name.rsplit(".", 3) for name in self.names(".wip"))
        return [Transit(p[0], p[1], p[2], p[3]) for p in parts if len(p) == 4 and p[1] in STATUSES]

    def current_in_transit(self) -> list[Transit]:
        """The files there that are a task's present state: one that is held, or a draft that has been committed."""
        found = self.in_transit()
        committed = {transit.nonce for transit in found if transit.stage == "spent"}
        return [t for t in found if t.stage == "held" or (t.stage == "draft" and t.nonce in committed)]

    def read(self, status: Status, id: str) -> Task | None:
        try:
            if not task_file.ID.fullmatch(id):
                raise Damaged("its name is too long, or is not plain text")
            return task_file.read(self.path(status, id), id, status)
        except FileNotFoundError:
            return None

    def find(self, id: str) -> Task | None:
        """A look can miss one that moves, so there are several."""
        for _ in range(4):
            for status in reversed(STATUSES):
                if task := self.read(status, id):
                    return task
            for transit in self.current_in_transit():
                if transit.id == id:
                    with suppress(FileNotFoundError):
                        return task_file.read(self._wip(transit), id, transit.status)
        return None

    def is_taken(self, id: str) -> bool:
        return any(os.path.lexists(self.path(s, id)) for s in STATUSES) or any(t.id == id for t in self.in_transit())

    def add(self, task: Task) -> bool:
        if self.is_taken(task.id):
            return False
        while True:
            draft = self._write(task, os.urandom(6).hex())
            try:
                os.link(draft, self.path(task.status, task.id))  # Unlike a rename, it replaces nothing.
                return True
            except FileExistsError:
                return False
            except FileNotFoundError:  # The janitor took the draft for an abandoned one.
                make_private(f"{self.root}/{task.status}")
            finally:
                _remove(draft)

    def move(
        self, status: Status, id: str, change: Callable[[Task], Task], announce: Callable[[], None]
    ) -> Task | None:
        """None if the task is not there, or was taken away before the commit."""
        held = Transit(id, status, os.urandom(6).hex(), "held")
        spent = self._wip(held._replace(stage="spent"))
        if not self._rename(self.path(status, id), self._wip(held)):
            return None
        draft = None
        try:
            task = change(task_file.read(self._wip(held), id, status))
            draft = self._write(task, held.nonce)
            os.rename(self._wip(held), spent)
        except BaseException as error:
            was_held = self._rename(self._wip(held), self.path(status, id))
            if draft:
                _remove(draft)
            if isinstance(error, FileNotFoundError) and not was_held:
                return None
            raise
        self._rename(draft, self.path(task.status, id))
        announce()
        _remove(spent)
        return task

    def sweep(self, only: str | None = None) -> list[str]:
        """The janitor: undo the abandoned changes that had not committed and finish the rest. Gives their tasks."""
        mended: list[str] = []
        for transit in sorted(self.in_transit(), key=lambda transit: transit.stage == "draft"):
            if only not in (None, transit.id) or not self.has_settled(path := self._wip(transit)):
                continue
            if transit.stage == "held" and self._rename(path, self.path(transit.status, transit.id)):
                mended.append(transit.id)
            elif transit.stage == "spent":
                for status in STATUSES:
                    draft = self._wip(transit._replace(status=status, stage="draft"))
                    self._rename(draft, self.path(status, transit.id))
                _remove(path)
                mended.append(transit.id)
            elif transit.stage == "draft":
                # Held before spent, the order in which they exist: if neither is seen, it can never commit.
                owners = (transit._replace(status=s, stage=stage) for stage in ("held", "spent") for s in STATUSES)
                if not any(os.path.lexists(self._wip(owner)) for owner in owners):
                    _remove(path)
        return mended

    def set_aside(self, status: Status, name: str) -> str | None:
        """Its new place in the vault, under a name that replaces nothing."""
        kept = f"damaged/{status}.{os.urandom(3).hex()}.{name[-50:]}"
        return f"tasks/{kept}" if self._rename(f"{self.root}/{status}/{name}", f"{self.root}/{kept}") else None

    @staticmethod
    def has_settled(path: str) -> bool:
        """Whether no one has written or moved it just now."""
        try:
            return abs(time.time() - os.lstat(path).st_ctime) >= GRACE_SECONDS
        except FileNotFoundError:
            return False

    def _wip(self, transit: Transit) -> str:
        return f"{self.root}/.wip/{'.'.join(transit)}"

    def _write(self, task: Task, nonce: str) -> str:
        path = self._wip(Transit(task.id, task.status, nonce, "draft"))
        with open(path, "xb", opener=open_private) as file:
            file.write(task_file.encode(task))
            file.flush()
            os.fsync(file.fileno())
        return path

    @staticmethod
    def _rename(source: str, target: str) -> bool:
        try:
            os.rename(source, target)
            return True
        except FileNotFoundError:
            if os.path.isdir(folder := os.path.dirname(target)) or not os.path.lexists(source):
                return False
        make_private(folder)  # git keeps no empty folder.
        return Shelves._rename(source, target)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
