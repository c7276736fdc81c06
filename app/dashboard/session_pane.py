"""One session's transcript, with what it is and what it has used in the border."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from ...backend.commands.sessions import MarkRead
from ...backend.errors import ForedeckError
from ...backend.model.events import BlockEvent, Event
from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Session
from ...backend.model.views import Transcript
from ...widgets.drawing.wording import meters, session_badge
from ...widgets.transcript.view import TranscriptView
from .desk import Desk

_ALLOWS = {"none": "asks always", "reads": "", "edits": "allows edits", "all": "allows all"}
_BORDER_ROOM = 6
_SHORTEST_NAME = 24


class SessionPane(Vertical):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.view = TranscriptView(desk.window.palette)
        self.welcome = ""
        """What it says when there is no session."""
        self._desk = desk
        self.session_id: str | None = None
        self._shown: tuple[Transcript | None, str] = (None, "")
        self._border: tuple[Text, Text] | None = None
        self._pending: set[tuple[str, str]] = set()

    def compose(self) -> ComposeResult:
        yield self.view

    def show(self, session_id: str | None, news: list[Event]) -> None:
        desk, self.session_id = self._desk, session_id
        session = desk.sessions.get(session_id or "")
        transcript = session and desk.feed.transcripts.get(session.id)
        empty = (
            self.welcome if not session else f"{session.agent_label} works in {session.workspace}" if transcript else ""
        )
        if (transcript, empty) != self._shown:
            self._shown = (transcript, empty)
            self.view.show(transcript, one_line(empty) if session else empty)
        elif session and (ids := {e.block for e in news if e.session_id == session.id and isinstance(e, BlockEvent)}):
            self.view.changed(ids)
        self._draw_border(session)
        if session and not desk.lost:
            self._catch_up(session, transcript)

    def on_resize(self) -> None:
        self._desk.changed()

    def on_transcript_view_wants_earlier(self) -> None:
        async def fetch(transcript: Transcript) -> None:
            await self._desk.feed.earlier(transcript)
            if transcript is self._shown[0]:
                self.view.prepended()

        if transcript := self._shown[0]:
            self._once("earlier", transcript.session_id, lambda: fetch(transcript))

    def _catch_up(self, session: Session, transcript: Transcript | None) -> None:
        desk, window = self._desk, self._desk.window
        is_browsing = desk.frame.sessions_tab.has_class("-browsing")
        if not transcript:
            self._once("open", session.id, lambda: desk.feed.open(session.id))
        elif session.unread and window.app_focus and desk.frame.sessions_tab.display and not is_browsing:
            self._once("read", session.id, lambda: desk.backend.call(MarkRead(session=session.id)))

    def _once(self, what: str, session_id: str, work: Callable[[], Awaitable[object]]) -> None:
        """Not again while it is under way. After a failure the next redraw tries again."""

        async def attempt() -> None:
            with suppress(ForedeckError):
                await work()
                self._desk.changed()
            self._pending.discard((what, session_id))

        if (what, session_id) not in self._pending:
            self._pending.add((what, session_id))
            self.run_worker(attempt)

    def _draw_border(self, session: Session | None) -> None:
        title, status, palette = Text(), Text(), self._desk.window.palette
        if session:
            runtime = session.runtime if session.runtime != session.label else None
            folder = f"⎇ {session.worktree.branch}" if session.worktree else os.path.basename(session.workspace) + "/"
            chosen = (each for each in (session.model, session.mode) if each != "default")
            facts = filter(None, (runtime, *chosen, _ALLOWS[session.approve], folder))
            about = Text("".join(f" · {one_line(fact)}" for fact in facts), palette.style("quiet"))
            name = Text(one_line(session.label), "bold")
            name.truncate(max(self.size.width - about.cell_len - _BORDER_ROOM, _SHORTEST_NAME), overflow="ellipsis")
            title = Text.assemble(name, about)
            badge = session_badge(session)
            used = ((f" · {one_line(meter)}", palette.style("quiet")) for meter in meters(session))
            status = Text.assemble((f"{badge.mark} {badge.word}", palette.style(badge.tone)), *used)
        if (title, status) != self._border:
            self._border = (title, status)
            self.view.border_title, self.view.border_subtitle = title or None, status or None
