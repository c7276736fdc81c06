"""The whole board on one screen: the columns, the workers and, given the room, the task under the cursor."""

import asyncio
from contextlib import suppress
from functools import partial

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from ....backend.commands.tasks import TraceTask
from ....backend.errors import Code, ForedeckError
from ....backend.model.board import COLUMNS, Card, Column
from ....backend.model.safe_text import one_line
from ....widgets.board.cards import Seen
from ....widgets.board.entries import Entry, TaskEntry
from ....widgets.board.lanes import Lanes
from ....widgets.board.story import story_parts
from ....widgets.board.workers import WorkerList, hands
from ....widgets.drawing.parts import GAP, Part
from ....widgets.drawing.prose import text_parts
from ....widgets.review.diff_view import DiffView
from ..desk import Desk
from .feed import BoardFeed

_ROOM_FOR_COLUMNS = 125
_REST_SECONDS = 0.1
"""How long the cursor stays on a task before the rest of it is fetched."""


class BoardOverview(Vertical):
    DEFAULT_CSS = """
    BoardOverview {
        & > #below { height: auto; }
        & WorkerList { width: 1fr; height: auto; min-height: 3; max-height: 6; }
        &.-glancing > #below { height: 35%; }
        &.-glancing WorkerList { width: 40%; height: 1fr; max-height: 100%; }
    }
    """

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        palette = desk.window.palette
        self.lanes, self.crew = Lanes(palette), WorkerList(palette)
        self.notice, self.glance = DiffView(palette), DiffView(palette)
        """The first stands in for the columns when there is nothing to put in them."""
        self.entry = TaskEntry("What is to be done? enter adds it; tab for role, priority, after, check")
        self.filter = Entry("Filter by any words of a task, its role, worker or state")
        self.lanes.display = self.glance.display = False
        self.notice.border_title = "Board"
        self._desk = desk
        self._noticed: object = None
        self._glanced: object = None

    @property
    def home(self) -> Widget:
        """Where the focus rests."""
        return self.lanes.active if self.lanes.display else self.notice

    def compose(self) -> ComposeResult:
        yield from (self.entry, self.filter, self.lanes, self.notice, Horizontal(self.glance, self.crew, id="below"))

    def on_key(self, event: events.Key) -> None:
        """Keys that come in a burst get here before any binding has run. Those behind `n` or `/` are text."""
        focused, keys = self.screen.focused, self._desk.keymap.keys
        if isinstance(focused, Entry):
            if event.is_printable and event.character:
                focused.insert_text_at_cursor(event.character)
                event.stop()
        elif event.key in (*keys("board.new"), *keys("board.filter")):
            (self.entry if event.key in keys("board.new") else self.filter).open()
            event.stop()

    def show(self, feed: BoardFeed) -> None:
        desk, status, wanted, name = self._desk, feed.status, self.filter.value.strip(), self._desk.keymap.name
        was_home, workers = self.screen.focused is self.home, status.workers if status else []
        dead = {worker.id for worker in workers if not worker.alive and worker.task}
        every = (
            Seen(card, desk.sessions.get((card.work and card.work.session) or ""), card.agent in dead)
            for card in feed.cards.values()
        )
        seen = {each.card.id: each for each in every if not wanted or each.matches(wanted)}
        counts: dict[Column, int] = status.counts if status else {}
        if wanted:
            counts = {column: sum(each.card.in_column == column for each in seen.values()) for column in COLUMNS}
        left_out = "not searched" if wanted else "more"
        beyond: dict[Column, str] = {c: f"{n:,} {left_out}" for c, n in feed.unseen.items()}
        self.lanes.stack.empty = self.lanes.columns["pending"].empty = "None matches." * (not seen)
        self.lanes.show(seen, counts, beyond, stacked=desk.window.size.width < _ROOM_FOR_COLUMNS)
        self.lanes.display = bool(feed.cards) and not feed.failure
        self.notice.display = not self.lanes.display
        self.crew.empty = f"None. {name('board.worker')} starts one, and {name('board.team')} a team."
        self.crew.show(hands(workers, feed.teams, status.id if status else ""))
        self.crew.display = status is not None and not feed.failure
        if self.notice.display and (noticed := (feed.version, feed, desk.keymap.chosen)) != self._noticed:
            self._noticed = noticed
            self.notice.show_text(self._why_nothing(feed))
        self._show_glance(feed)
        focused = self.screen.focused
        if was_home or (focused in (self.crew, self.glance) and focused and not focused.display):
            self.screen.set_focus(self.home)

    def _why_nothing(self, feed: BoardFeed) -> list[Part]:
        name = self._desk.keymap.name
        if failure := feed.failure:
            advice = {
                Code.WORKSPACE_UNTRUSTED: f"{name('diff.comment')} shows what it would run, and lets you trust it.",
                Code.BOARD_UNAVAILABLE: "Check that its server is up, and the address in $VAULT_PATH or --vault. "
                "It is tried again every few seconds.",
            }.get(failure.code, "It is tried again every few seconds. `/board --vault PLACE` opens another.")
            return [*text_parts(failure.message, "bad", mark="✗ "), GAP, *text_parts(advice, mark="  ")]
        if not feed.status:
            return text_parts("Loading…", "muted")
        how = "A worker's agent does each task on a git branch of its own. You review it here, and merge it."
        parts = [*text_parts(f"No tasks yet. {name('board.new')} adds one."), GAP, *text_parts(how, "muted")]
        return [*parts, GAP, *text_parts(f"This board is {feed.status.id}", "muted")]

    def _show_glance(self, feed: BoardFeed) -> None:
        has_room = self._desk.frame.has_class("-tall") and self.lanes.display
        card = self.lanes.seen.card if has_room and self.lanes.seen else None
        self.glance.display = card is not None
        self.set_class(card is not None, "-glancing")
        if (glanced := card and (feed, card.id, card.updated_at, card.blockers)) != self._glanced:
            self._glanced = glanced
            if card:
                self.glance.border_title = Text(f"Task {one_line(card.id)}")
                self.glance.show_text(story_parts(card))
                self.run_worker(partial(self._fill_in, feed, card), exclusive=True)

    async def _fill_in(self, feed: BoardFeed, card: Card) -> None:
        await asyncio.sleep(_REST_SECONDS)
        with suppress(ForedeckError):
            if not self._desk.lost:
                story = await self._desk.backend.call(TraceTask(id=card.id, vault=feed.vault))
                self.glance.show_text(story_parts(story.card, story.trail))
