"""The teams that run in the daemon, and the tries at tasks that are under way there."""

import asyncio
import os
import shutil
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from ..background import end
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..residents import Lodging, Resident

if TYPE_CHECKING:
    from .shift import Shift

T = TypeVar("T")


class Crews(Resident):
    def __init__(self, lodging: Lodging) -> None:
        super().__init__(lodging)
        self.shifts: dict[str, Shift] = {}
        """By team. One that has ended by itself stays, to say why."""
        self._tries: dict[str, tuple[str, asyncio.Task[Any]]] = {}
        self._is_closing = False

    @property
    def busy(self) -> list[str]:
        teams = [f"team {name}" for name, shift in self.shifts.items() if shift.is_running]
        return teams + [f"task {task}" for task, _ in self._tries.values()]

    async def run(self) -> None:
        """What a killed daemon left there may hold a database's password."""
        shutil.rmtree(tool_files(self.lodging.folders), ignore_errors=True)

    async def close(self) -> None:
        self._is_closing = True
        await asyncio.gather(*(shift.stop() for shift in self.shifts.values()))
        await asyncio.gather(*(end(running) for _, running in self._tries.values()))

    async def alone_in(self, folder: str, task: str, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """A worktree has one try at a time. The latest wins: an earlier one's worker has lost its claim."""
        while earlier := self._tries.get(folder):
            await end(earlier[1])
        if self._is_closing:
            raise _stopping()
        running = asyncio.create_task(work())
        self._tries[folder] = task, running
        running.add_done_callback(lambda _: (self._tries.pop(folder), self.changed.notify()))
        try:
            await asyncio.wait([running])
        finally:
            await end(running)
        if running.cancelled():
            raise _stopping() if self._is_closing else ForedeckError(Code.SESSION_BUSY, "Another worker has the task.")
        return running.result()


def tool_files(folders: Folders) -> str:
    """Where the tools of a task's session find their board."""
    return os.path.join(folders.state, "task-tools")


def _stopping() -> ForedeckError:
    return ForedeckError(Code.DAEMON_UNAVAILABLE, "The daemon was stopped.")
