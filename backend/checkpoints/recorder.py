"""Snapshots around each turn, and what is kept of them."""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress

from ..background import finish_in_thread
from ..config.settings import SettingsFile
from ..errors import ForedeckError
from ..folders import Folders
from ..store.database import Database
from . import steps
from .shadow import Shadow
from .steps import Step

_DAY = 86400


class Checkpoints:
    def __init__(self, database: Database, settings: SettingsFile, folders: Folders, env: Mapping[str, str]) -> None:
        self.database = database
        self._settings = settings
        self._root = os.path.join(os.path.dirname(database.path), "checkpoints")
        self._own_folders = (self._root, *folders)
        self._env = env
        self._shadows: dict[str, Shadow] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._running: dict[str, tuple[Step, Callable[[], Collection[str]]]] = {}

    @asynccontextmanager
    async def shadow(self, workspace: str) -> AsyncGenerator[Shadow]:
        """For this caller alone. Its calls go through `finish_in_thread`, so that a cancel does not free it early."""
        async with self._locks[workspace]:
            if workspace not in self._shadows:
                self._shadows[workspace] = Shadow(self._root, workspace, self._env, self._own_folders)
            yield self._shadows[workspace]

    async def warm_up(self, workspace: str) -> None:
        """The first snapshot of a workspace is the slow one, so it is taken while the agent starts."""
        if self._settings.current().checkpoint_days and workspace not in self._shadows:
            with suppress(ForedeckError, OSError):  # The turn meets the same failure, and reports it.
                async with self.shadow(workspace) as shadow:
                    await finish_in_thread(shadow.snapshot)

    async def begin(
        self, session_id: str, workspace: str, turn: int, title: str, named: Callable[[], Collection[str]]
    ) -> None:
        """`named` gives the paths that the turn's tool calls have changed so far."""
        if self._settings.current().checkpoint_days:
            async with self.shadow(workspace) as shadow:
                step = Step(session_id, workspace, turn, "turn", time.time(), title=title)
                step.before, step.skipped = await finish_in_thread(shadow.snapshot)
                self._running[session_id] = (step, named)
                await self.database.run(steps.save, step)

    async def end(self, session_id: str) -> Step | None:
        """None if the turn had no checkpoint."""
        if not (running := self._running.get(session_id)):
            return None
        step, named = running
        step.named = list(named())
        try:
            await self._close(step)
        finally:
            del self._running[session_id]
        return step

    def _named_by_running_turns(self, workspace: str, besides: str) -> dict[str, str]:
        """Each path, with the id of the session that is changing it."""
        others = ((step, named) for step, named in self._running.values() if step.session_id != besides)
        return {path: step.session_id for step, named in others if step.workspace == workspace for path in named()}

    async def recover(self) -> None:
        """A turn that was cut off by a crash can still be undone."""
        for step in await self.database.run(steps.unfinished):
            with suppress(ForedeckError, OSError):
                await self._close(step)

    async def prune(self, session_id: str | None = None, workspace: str | None = None) -> None:
        """Forget the checkpoints that are old, and those of a session that is being deleted."""
        oldest = time.time() - self._settings.current().checkpoint_days * _DAY
        for folder in await self.database.run(steps.expire, oldest, session_id) | (
            {workspace} if workspace else set[str]()
        ):
            async with self.shadow(folder) as shadow:
                kept = await self.database.run(steps.of_workspace, folder)
                blobs = {
                    side.blob for step in kept for change in step.changes for side in (change.old, change.new) if side
                }
                trees = {step.before for step in kept if step.before}
                await (finish_in_thread(shadow.prune, blobs, trees) if kept else finish_in_thread(shadow.discard))

    async def _close(self, step: Step) -> None:
        assert step.before
        try:
            async with self.shadow(step.workspace) as shadow:
                after = await finish_in_thread(shadow.snapshot)
                changes = await finish_in_thread(shadow.changes, step.before, after.tree)
                # What was left out of either snapshot only seems to have been added, or to be as it was.
                step.skipped = list(dict.fromkeys(step.skipped + after.skipped))
                left_out = set(step.skipped)
                step.changes = [change for change in changes if change.path not in left_out]
                step.before, step.ended = None, time.time()
                await self._attribute(step)
                await self.database.run(steps.save, step)
        except BaseException:
            await self.database.run(steps.drop, step)
            raise

    async def _attribute(self, step: Step) -> None:
        """A file that only another session's tool calls named meanwhile is that session's change, not this one's."""
        if not step.changes:
            return
        others = [
            s
            for s in await self.database.run(steps.of_workspace, step.workspace, step.started)
            if s.session_id != step.session_id
        ]
        theirs = {path: other.session_id for other in others for path in other.named if other.kind == "turn"}
        theirs |= {
            change.path: other.session_id for other in others if other.kind != "turn" for change in other.changes
        }
        theirs |= self._named_by_running_turns(step.workspace, step.session_id)
        named = set(step.named)
        step.changes = [change for change in step.changes if change.path in named or change.path not in theirs]
        step.shared = {change.path: theirs[change.path] for change in step.changes if change.path in theirs}
