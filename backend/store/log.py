"""The event log: one rising number, and nothing shown before it is committed."""

import asyncio
import logging
import sys
import time
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import suppress

from ..errors import ForedeckError
from ..model.base import now
from ..model.events import Event, SessionDeleted
from ..pulse import Pulse
from . import queries
from .database import Database
from .writer import Writer

_RECENT_BATCHES, _RECENT_EVENTS = 32, 2000
_BACKLOG = 256
_GATHER_SECONDS = 0.015
_RETRY_SECONDS = 1
_SHORTEST_PAUSE, _PAUSE_FOR_EACH, _LONGEST_PAUSE = 0.04, 0.002, 0.12
_BUSY_SECONDS = 0.5

logger = logging.getLogger(__name__)


class EventLog:
    def __init__(self, database: Database, seq: int) -> None:
        self._database = database
        self._writer = Writer()
        self.seq = seq
        """The last event appended."""
        self._committed = seq
        self._pending: list[Event] = []
        self._recent: deque[list[Event]] = deque(maxlen=_RECENT_BATCHES)
        self._heard_at: dict[str, float] = {}
        self._failure: ForedeckError | None = None
        self._progress = Pulse()
        self._hurry = asyncio.Event()
        self._committer: asyncio.Task[None] | None = None

    def append(self, event: Event, session_id: str, turn: int) -> Event:
        """Never waits, so events are numbered in the order in which things happened."""
        self.seq += 1
        event = event.model_copy(update={"seq": self.seq, "at": now(), "session_id": session_id, "turn": turn})
        self._pending.append(event)
        self._committer = self._committer or asyncio.create_task(self._commit())
        return event

    async def flush(self) -> None:
        """Wait until everything appended so far is committed."""
        goal = self.seq
        while self._committed < goal:
            self._hurry.set()
            await self._progress.wait()
            if self._failure:
                raise self._failure

    async def room(self, *, trickling: bool = False) -> None:
        """Holds back a reader that is far ahead of the disk, and so the agent that it reads.

        Text that is `trickling` in also waits for about a frame, and longer the more sessions are busy, so that it
        comes in fewer and larger events.
        """
        if trickling:
            await asyncio.sleep(min(_SHORTEST_PAUSE + len(self._heard_at) * _PAUSE_FOR_EACH, _LONGEST_PAUSE))
        while len(self._pending) > _BACKLOG:
            self._hurry.set()
            await self._progress.wait()

    async def follow(
        self, after: int, session_id: str | None = None, until: asyncio.Future[int] | None = None
    ) -> AsyncGenerator[list[Event]]:
        """Batches of committed events, up to the number that `until` comes to hold.

        Each follower has its own place, so a slow one slows no other.
        """
        if until:
            until.add_done_callback(lambda _: self._progress.notify())
        while after < (end := until.result() if until and until.done() else sys.maxsize):
            if after >= self._committed:
                await (self.flush() if end < sys.maxsize else self._progress.wait())
                continue
            reached = min(end, self._committed)
            if self._recent and self._recent[0][0].seq <= after + 1:
                recent = (event for batch in self._recent if batch[-1].seq > after for event in batch)
                found = [e for e in recent if after < e.seq <= reached and session_id in (None, e.session_id)]
                after = reached
            else:
                found = await self._database.run(queries.events, after, reached, session_id)
                after = found[-1].seq if found else reached
            if found:
                yield found

    async def _commit(self) -> None:
        while self._pending:
            batch, self._pending = self._pending, []
            self._hurry.clear()
            try:
                await self._database.run(self._writer.write, batch)
            except Exception as error:  # A full disk, say. The events are kept, and go in once there is room.
                if not self._failure:
                    logger.exception("Cannot write the event log")
                self._failure = ForedeckError.of(error)
                self._pending[:0] = batch
                self._progress.notify()
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            self._failure, self._committed = None, batch[-1].seq
            self._recent.append(batch)
            while len(self._recent) > 1 and sum(map(len, self._recent)) > _RECENT_EVENTS:
                self._recent.popleft()
            moment = time.monotonic()
            heard_at = self._heard_at | {event.session_id: moment for event in batch}
            self._heard_at = {session: at for session, at in heard_at.items() if moment - at < _BUSY_SECONDS}
            if any(isinstance(event, SessionDeleted) for event in batch):
                self._recent.clear()
            self._progress.notify()
            with suppress(TimeoutError):  # Many sessions that stream at once share a transaction.
                async with asyncio.timeout(_GATHER_SECONDS):
                    await self._hurry.wait()
        self._committer = None
