"""What `serve` does, and the daemon for a board that it works on. Any number may run at once, and be killed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn

from ..background import finish_apart
from ..errors import Code, ForedeckError
from ..model.base import now
from ..model.events import TrailEvent
from . import transitions
from .board import Board


class Upkeep:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._warned: set[str] = set()

    async def run(self, interval: float, report: Callable[[str], Awaitable[None]] | None = None) -> NoReturn:
        """Until cancelled. `report` is given a line for each thing that was mended or is wrong."""
        while True:
            try:
                said = [" ".join(filter(None, (e.task and f"task {e.task}:", e.text))) for e in await self.once()]
            except (ForedeckError, OSError) as error:
                if (named := ForedeckError.of(error)).code == Code.STORE_TOO_NEW:
                    raise
                said = [named.message]
            if report and said:
                await report("\n".join(said))
            await asyncio.sleep(interval)

    async def once(self) -> list[TrailEvent]:
        return [*await finish_apart(self._board.store.tidy), *await self._recover(), *await self._warn()]

    async def _recover(self) -> list[TrailEvent]:
        board, events = self._board, list[TrailEvent]()
        moment = await finish_apart(board.store.now)
        for task in await board.tasks("doing"):
            if not task.lease_expires_at or task.lease_expires_at < moment:
                why = f"The lease of {task.agent or 'its worker'} expired."
                with suppress(transitions.ClaimLost):
                    left = await board.change(task.id, transitions.take_back(task, why))
                    kind = "task_failed" if left.status == "failed" else "task_released"
                    events.append(TrailEvent(type=kind, at=moment, task=task.id, text=f"{why} It is {left.status}."))
        return events

    async def _warn(self) -> list[TrailEvent]:
        """Once each time that a worker goes silent."""
        stale = {worker.id for worker in await self._board.workers() if not worker.alive and not worker.stopped}
        events = [
            TrailEvent(type="worker_stale", at=now(), worker=id, text=f"Worker {id} has died or gone silent.")
            for id in sorted(stale - self._warned)
        ]
        for event in events:
            await self._board.note(event.type, None, event.worker, event.text)
        self._warned = stale
        return events
