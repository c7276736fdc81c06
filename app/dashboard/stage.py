"""Everything above the composer: transcripts, the proposal that waits, the queue, and what has gone wrong."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ...backend.commands.turns import DropQueued, EditQueued
from ...backend.errors import ForedeckError
from ...backend.model.events import Event
from ...backend.model.views import MOST_BLOCKS
from ...widgets.bars import Banner
from ...widgets.drawing.wording import session_badge
from ...widgets.lists import QueueList
from ...widgets.rows import RowList
from ...widgets.transcript.view import TranscriptView
from .answering import Answering
from .desk import Desk
from .managing import REMEDIES
from .session_pane import SessionPane

_KEPT_TRANSCRIPTS = 12
_CARD_SHARE = 0.45
_LEAST_ROWS = 4
"""Of a pane, with its border."""


class Stage(Vertical):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.panes = (SessionPane(desk), SessionPane(desk))
        self.answering = Answering(desk, retreat=desk.frame.composer)
        self.queue = QueueList(desk.window.palette)
        self.trouble = Banner(desk.window.palette)
        self._card_rows: int | None = None

    @property
    def pane(self) -> SessionPane:
        return self.panes[self._desk.side]

    def compose(self) -> ComposeResult:
        yield from (Horizontal(*self.panes, id="panes"), self.answering, self.queue, self.trouble)

    def redraw(self, news: list[Event]) -> None:
        desk, session = self._desk, self._desk.session
        for side, pane in enumerate(self.panes):
            pane.display = side < len(desk.sides)
            pane.set_class(len(desk.sides) > 1 and side == desk.side, "-addressed")
            pane.show(desk.sides[side] if pane.display else None, news)
        waiting = desk.proposals(session.id) if session else []
        self.answering.show(waiting[0] if waiting else None, waiting, len(waiting))
        queued = session.queue if session else []
        if self.queue.has_focus and not queued:
            desk.frame.set_focus(desk.frame.composer)
        self.queue.show(queued)
        if session and (remedy := REMEDIES.get(session.state)):
            badge = session_badge(session)
            text = f"{badge.mark} {remedy.trouble.format(session.runtime)}"
            self.trouble.show(text, badge.tone, desk.keymap.hint("remedy", remedy.label))
        else:
            self.trouble.show()
        self._fit_card()
        old = list(desk.feed.transcripts)[:-_KEPT_TRANSCRIPTS]
        for session_id, transcript in list(desk.feed.transcripts.items()):
            is_burden = session_id in old or len(transcript.blocks) > MOST_BLOCKS
            if is_burden and session_id not in desk.sides and not desk.proposals(session_id):
                desk.feed.close(session_id)

    def on_resize(self) -> None:
        self._fit_card()

    def _fit_card(self) -> None:
        """However tall the composer and the diff are, some of the transcript stays in view."""
        card, below = self.answering.card, sum(w.outer_size.height for w in (self.queue, self.trouble) if w.display)
        room = min(self.size.height - below - _LEAST_ROWS, int(self.screen.size.height * _CARD_SHARE))
        if (rows := None if card.is_maximized else max(room, _LEAST_ROWS)) != self._card_rows:
            card.styles.max_height = self._card_rows = rows

    async def reveal(self, session_id: str) -> TranscriptView:
        """Bring a session on show, with its transcript loaded and in focus."""
        desk = self._desk
        if session_id not in desk.feed.transcripts:
            await desk.feed.open(session_id)
        desk.show(session_id)
        desk.tabs.sessions(self.pane.view)
        return self.pane.view

    def on_descendant_focus(self) -> None:
        for pane in self.panes:
            if pane.view is self.screen.focused and pane.display:
                self._desk.show(pane.session_id)

    @on(RowList.Chosen, "QueueList")
    def _edit_queued(self, message: RowList.Chosen) -> None:
        desk, prompt, session = self._desk, self.queue.prompts.get(message.key), self._desk.session

        async def edit() -> None:
            if (
                prompt
                and session
                and (text := await desk.dialogs.ask_text("Queued prompt", prompt.text, multiline=True))
            ):
                try:
                    await desk.call(EditQueued(turn=prompt.id, text=text, session=session.id))
                except ForedeckError:  # Its turn has begun meanwhile.
                    desk.frame.composer.keep(text)
                    raise

        desk.run(edit)

    def on_queue_list_dropped(self, message: QueueList.Dropped) -> None:
        dropping = DropQueued(turn=message.prompt.id, session=self._desk.place.session)
        self._desk.run(lambda: self._desk.call(dropping))
