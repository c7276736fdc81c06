"""What the parts of the dashboard share: the state, which sessions are on show, and the way to the backend."""

import asyncio
from collections.abc import Awaitable, Callable

from ...backend.adapter.base import Backend
from ...backend.background import happens
from ...backend.commands.base import Command, R
from ...backend.config.settings import SettingsFile
from ...backend.errors import Code, ForedeckError
from ...backend.model.events import Event
from ...backend.model.proposals import Proposal
from ...backend.model.sessions import Session
from ...backend.model.views import Overview, Transcript
from ...backend.remote.settings import SplitSettings
from ...widgets.drawing.wording import session_badge
from ..common.feed import Feed
from ..common.progress import Underway
from ..common.remedies import call_asking
from ..common.slash import Place, advice_on
from .dialogs import Dialogs
from .keymap import Keymap
from .tabs import Tabs
from .window import Window

_FRAME_SECONDS = 1 / 12
_BUSY_TICK_SECONDS = 1
_IDLE_TICK_SECONDS = 5
_ERROR_SECONDS = 8


class Desk:
    def __init__(self, window: Window, backend: Backend, overview: Overview) -> None:
        self.window, self.frame, self.backend = window, window.frame, backend
        self.feed = Feed(backend, overview, self._heard, self._connection_changed)
        self.settings = SplitSettings(backend) if window.opening.link else SettingsFile(backend.folders)
        self.keymap = Keymap(backend.folders.config)
        self.dialogs = Dialogs(window, self.changed)
        self.underway = Underway(self.changed)
        self.tabs = Tabs(self)
        self.sides: list[str | None] = [None]
        """The session in each pane, from the left."""
        self.side = 0
        self.previous: str | None = None
        self.lost: ForedeckError | None = None
        self.watchers: list[Callable[[list[Event]], None]] = []
        """Each brings a part of the screen up to date, given the events since it last did."""
        self._events: list[Event] = []
        self._changed = asyncio.Event()

    @property
    def sessions(self) -> dict[str, Session]:
        return self.feed.overview.sessions

    @property
    def session(self) -> Session | None:
        """The one that the composer speaks to."""
        return self.sessions.get(self.sides[self.side] or "")

    @property
    def transcript(self) -> Transcript | None:
        return self.feed.transcripts.get(self.sides[self.side] or "")

    @property
    def place(self) -> Place:
        session, transcript = self.session, self.transcript
        waiting = self.proposals(session.id) if session else []
        return Place(
            session and session.id, waiting[0].id if waiting else None, transcript.commands if transcript else ()
        )

    def proposals(self, session_id: str | None = None) -> list[Proposal]:
        return [p for p in self.feed.overview.proposals.values() if session_id in (None, p.session_id)]

    def need_session(self) -> Session:
        if not self.session:
            raise ForedeckError(
                Code.SESSION_NOT_FOUND, f"No session is open. {self.keymap.name('new_session')} starts one."
            )
        return self.session

    def show(self, session_id: str | None) -> None:
        if session_id in self.sides:
            self.side = self.sides.index(session_id)
        else:
            self.previous, self.sides[self.side] = self.sides[self.side], session_id
        self.redraw()

    def show_new(self, session: Session) -> None:
        """A call can return before the event that announces its session."""
        self.sessions.setdefault(session.id, session)
        self.show(session.id)

    def write(self, text: str) -> None:
        """Add to what is in the composer, and go there."""
        self.tabs.sessions()
        self.frame.composer.add(text)

    async def call(self, command: Command[R]) -> R:
        return await call_asking(self.backend, command, self.dialogs, self.underway)

    async def fetch_settings(self) -> None:
        """Those of another machine cannot be read when they are needed, so a flow that uses them asks first."""
        if isinstance(self.settings, SplitSettings):
            await self.settings.fetch()

    def run(self, flow: Callable[[], Awaitable[object]]) -> None:
        """Do something that takes time, without holding up the keys. A failure becomes a toast."""

        async def guarded() -> None:
            self.dialogs.begin_flow()
            try:
                await flow()
            except (ForedeckError, OSError) as error:
                if not self.dialogs.backed_out:
                    self.complain(ForedeckError.of(error))

        self.window.run_worker(guarded)

    def complain(self, error: ForedeckError) -> None:
        self.window.notify(
            "\n".join(filter(None, (error.message, advice_on(error)))), severity="error", timeout=_ERROR_SECONDS
        )

    def changed(self) -> None:
        self._changed.set()

    def redraw(self) -> None:
        events, self._events = self._events, []
        for watcher in self.watchers:
            watcher(events)

    async def keep_drawn(self) -> None:
        """However fast events come, the screen is drawn only so often; with none, only to move the ages on."""
        while True:
            self._changed.clear()
            self.redraw()
            await asyncio.sleep(_FRAME_SECONDS)
            if not self._changed.is_set():
                busy = any(session_badge(session).tone == "busy" for session in self.sessions.values())
                await happens(self._changed, _BUSY_TICK_SECONDS if busy else _IDLE_TICK_SECONDS)

    def _heard(self, events: list[Event]) -> None:
        self._events += events
        self.changed()

    def _connection_changed(self, error: ForedeckError | None) -> None:
        self.lost = error
        self.changed()
