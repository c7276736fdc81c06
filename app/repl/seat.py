"""The session on screen, kept current from the event log."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rich.text import Text

from ...backend.adapter.base import Backend
from ...backend.commands.proposals import ShowProposal
from ...backend.commands.sessions import MarkRead
from ...backend.errors import ForedeckError
from ...backend.model import events
from ...backend.model.blocks import Block, ProposalBlock
from ...backend.model.events import Event
from ...backend.model.proposals import Proposal
from ...backend.model.sessions import Session
from ...backend.model.views import Transcript
from ..common.feed import Feed
from ..common.slash import Place
from .painter import Drawing, Painter
from .scroll import Scroll
from .status import heading

RECENT = 40
"""The blocks of history that are shown on attaching."""
_QUIET_SECONDS = 0.5
"""Text can come after its turn has ended. Only silence says that it is over."""
_PATIENCE_SECONDS = 2
_AT_REST = ("idle", "stopped", "crashed", "needs_login", "paused")


class Seat:
    feed: Feed

    def __init__(self, backend: Backend, painter: Painter) -> None:
        self.transcript: Transcript | None = None
        self.is_connected = True
        self.logins = 0
        """How many are under way. A login puts its link as a question, so that is not printed as a proposal too."""
        self.listeners: list[Callable[[list[Event]], None]] = []
        self._backend = backend
        self._painter = painter
        self._record: Session | None = None
        self._scroll = Scroll(painter.palette)
        self._changed: dict[int, Block] = {}
        self._changed_at = 0.0
        self._drawn: list[int] = []
        self._shown_at: dict[int, float] = {}

    async def start(self) -> None:
        self.feed = await Feed.start(self._backend, self._on_events, self._on_connection)
        self._painter.subject = self

    @property
    def session(self) -> Session | None:
        """A session that has just been made may not have reached the feed yet."""
        return self._record and self.feed.overview.sessions.get(self._record.id, self._record)

    @property
    def is_busy(self) -> bool:
        return bool(self.session and self.session.state not in _AT_REST)

    @property
    def waiting(self) -> list[Proposal]:
        mine = self._record and self._record.id
        return [p for p in self.feed.overview.proposals.values() if p.session_id == mine] if mine else []

    def place(self, at: float) -> Place:
        """What a line that was entered at that moment means. No proposal is answered before it has been on screen."""
        waiting = self.waiting
        seen = len(waiting) == 1 and self._shown_at.get(waiting[0].id, at) < at
        commands = self.transcript.commands if self.transcript else ()
        return Place(self._record and self._record.id, waiting[0].id if seen else None, commands)

    def tells_of(self, proposal: Proposal) -> bool:
        """Whether the transcript will say what became of it."""
        blocks = self.transcript.blocks if self.transcript else []
        return any(isinstance(block, ProposalBlock) and block.proposal.id == proposal.id for block in reversed(blocks))

    async def attach(self, session: Session) -> None:
        await self.leave()
        transcript = await self.feed.open(session.id, RECENT)
        self.transcript, self._record, self._scroll = transcript, session, Scroll(self._painter.palette)
        self._changed = {block.id: block for block in transcript.blocks}
        self._painter.draw(partial(heading, session, transcript.start, self._painter.palette))

    async def leave(self) -> None:
        """What was still growing goes to the scrollback as it is."""
        await self._painter.paint(final=True)
        self._forget()

    async def changes(self, *, final: bool) -> Drawing:
        scroll, changed, self._changed = self._scroll, self._changed, {}
        scroll.palette = self._painter.palette
        self._changed_at = time.monotonic() if changed else self._changed_at
        waiting = [proposal for proposal in self.waiting if not (self.logins and proposal.kind == "link")]
        at_rest = not self.is_busy and time.monotonic() - self._changed_at > _QUIET_SECONDS
        whole = [await self._whole(proposal) if scroll.is_news(proposal) else proposal for proposal in waiting]
        self._drawn = [proposal.id for proposal in waiting]
        if (session := self.session) and session.unread and self.is_connected:
            with suppress(ForedeckError, TimeoutError):
                await asyncio.wait_for(self._backend.call(MarkRead(session=session.id)), _PATIENCE_SECONDS)
        return partial(scroll.advance, list(changed.values()), whole, at_rest=at_rest, final=final)

    def growing(self, width: int, rows: int) -> list[Text]:
        return self._scroll.growing(width, rows)

    def painted(self) -> None:
        self._shown_at = {id: self._shown_at.get(id, time.monotonic()) for id in self._drawn}

    async def _whole(self, proposal: Proposal) -> Proposal:
        if any(diff.payload for diff in proposal.diffs):
            with suppress(ForedeckError):  # The part that we have says where the rest is.
                return await self._backend.call(ShowProposal(id=proposal.id))
        return proposal

    def _forget(self) -> None:
        if self._record:
            self.feed.close(self._record.id)
        self.transcript, self._record, self._scroll, self._changed = None, None, Scroll(self._painter.palette), {}

    def _on_events(self, batch: list[Event]) -> None:
        for event in batch:
            if not (transcript := self.transcript) or event.session_id != transcript.session_id:
                continue
            if isinstance(event, events.SessionDeleted):
                self._lose("The session was deleted.")
            elif isinstance(event, events.BlockEvent) and event.block >= transcript.start:
                self._changed[event.block] = transcript.blocks[event.block - transcript.start]
        if self.transcript:
            self.transcript.trim()
        for listener in self.listeners:
            listener(batch)
        self._painter.wake()

    def _on_connection(self, error: ForedeckError | None) -> None:
        self.is_connected = error is None
        if error:
            then = "Your next line starts it again." if error.details.get("stopped") else "Reconnecting…"
            self._painter.say(f"! {error.message} {then}", "attention")
            return
        self._painter.say("✓ Connected again.", "good")
        if self.transcript and self.transcript.session_id not in self.feed.transcripts:
            self._lose("The store has been replaced.")

    def _lose(self, why: str) -> None:
        self._forget()
        self._painter.say(f"{why} Your next prompt starts a new one.", "attention")
