"""Keeps a front end's copy of the state current: a snapshot, then every event after it, through lost daemons too."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from ...backend.adapter.base import Backend
from ...backend.adapter.connect import address_of
from ...backend.commands.daemon import ShowDaemon
from ...backend.commands.sessions import ShowSession
from ...backend.commands.watch import FollowEvents, ShowState
from ...backend.errors import ForedeckError
from ...backend.model.events import Event
from ...backend.model.views import Overview, Transcript

PAGE = 200
_LONGEST_PAGE = 2000
_RETRY_SECONDS = (0.1, 0.5, 1, 2)
_LOOK_SECONDS = 0.25


class Feed:
    def __init__(
        self,
        backend: Backend,
        overview: Overview,
        on_events: Callable[[list[Event]], None],
        on_connection: Callable[[ForedeckError | None], None],
    ) -> None:
        """`on_events` hears of events once they are applied; `on_connection` of a loss, and with None of a return."""
        self.overview = overview
        self.transcripts: dict[str, Transcript] = {}
        self._backend = backend
        self._on_events = on_events
        self._on_connection = on_connection
        self._held: list[list[Event]] = []

    @classmethod
    async def start(
        cls,
        backend: Backend,
        on_events: Callable[[list[Event]], None],
        on_connection: Callable[[ForedeckError | None], None],
    ) -> "Feed":
        return cls(backend, Overview(await backend.call(ShowState())), on_events, on_connection)

    async def follow(self, *, window: bool = True) -> None:
        """Runs until it is cancelled. A daemon that crashed is started again; one that was stopped is waited for."""
        while True:
            try:
                await self._backend.stream(FollowEvents(since=self.overview.seq, window=window), self._apply)
            except ForedeckError as error:
                self._on_connection(error)
                await self._reconnect(error)
                self._on_connection(None)

    async def open(self, session_id: str, limit: int = PAGE) -> Transcript:
        """The end of a session's transcript, kept current until `close`."""
        if session_id not in self.transcripts:
            self._held.append(meanwhile := [])
            try:
                transcript = Transcript(await self._backend.call(ShowSession(session=session_id, limit=limit)))
            finally:
                self._held = [held for held in self._held if held is not meanwhile]
            for event in meanwhile:  # Those that are newer than the snapshot, and came before it did.
                transcript.apply(event)
            self.transcripts.setdefault(session_id, transcript)
        return self.transcripts[session_id]

    async def earlier(self, transcript: Transcript, limit: int = PAGE) -> None:
        """Add the page before the transcript's start."""
        if transcript.start:
            page = await self._backend.call(
                ShowSession(session=transcript.session_id, limit=limit, before=transcript.start)
            )
            transcript.prepend(page.blocks)

    async def reach(self, transcript: Transcript, block: int) -> None:
        """Add pages until the transcript holds that block, and some before it."""
        while (start := transcript.start) > max(block - PAGE // 4, 0):
            await self.earlier(transcript, min(start - block + PAGE // 2, _LONGEST_PAGE))
            if transcript.start == start:
                return

    def close(self, session_id: str) -> None:
        self.transcripts.pop(session_id, None)

    async def _apply(self, events: list[Event]) -> None:
        for event in events:
            self.overview.apply(event)
            if transcript := self.transcripts.get(event.session_id):
                transcript.apply(event)
        for held in self._held:
            held += events
        self._on_events(events)

    async def _reconnect(self, error: ForedeckError) -> None:
        told = {error.message}
        for attempt in count():
            await asyncio.sleep(_RETRY_SECONDS[min(attempt, len(_RETRY_SECONDS) - 1)])
            while error.details.get("stopped") and await self._is_stopped():
                await asyncio.sleep(_LOOK_SECONDS)
            try:
                snapshot = await self._backend.call(ShowState())
            except ForedeckError as failure:
                if "host" in failure.details and failure.message not in told:  # The person may have to mend it.
                    told.add(failure.message)
                    self._on_connection(failure)
                continue
            if snapshot.seq < self.overview.seq:  # The store has been replaced, so our place in it means nothing.
                self.overview, self.transcripts = Overview(snapshot), {}
            return

    async def _is_stopped(self) -> bool:
        if not address_of(self._backend):
            return not self._backend.is_reachable()
        with suppress(ForedeckError):
            return not (await self._backend.call(ShowDaemon())).running
        return True
