"""The Board tab: the tasks and who works on them, and the keys that take a task from a sentence to its merge."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from time import monotonic

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input
from textual.worker import Worker

from ....backend.commands.task_review import DiffTask
from ....backend.commands.tasks import ShowBoard, ShowTask
from ....backend.model.board import Card
from ....backend.model.events import Event, SessionUpdated
from ....widgets.bars import Banner, Hint
from ....widgets.board.entries import TaskEntry
from ....widgets.board.lanes import Lanes
from ....widgets.board.workers import WorkerList
from ....widgets.review.diff_view import DiffView
from ....widgets.rows import RowList
from ..desk import Desk
from ..reviewing import Reviewing
from ..tabs import Tab
from .feed import MOST_CARDS, BoardFeed
from .flows import BoardFlows
from .hints import VERBS, board_hints
from .overview import BoardOverview
from .task_page import TaskPage

_PAINT_SECONDS = 0.25


class BoardTab(Tab):
    DEFAULT_CSS = "BoardTab { layout: vertical; } BoardTab > TaskPage { height: 1fr; }"
    BINDINGS = [
        Binding("n", "new", "New task", id="board.new"),
        Binding("N", "new(True)", "New task, to come after this one", id="board.new_after"),
        Binding("slash", "filter", "Filter the tasks", id="board.filter"),
        Binding("w", "worker", "Start a worker", id="board.worker"),
        Binding("W", "workers", "Go to the workers, or back", id="board.workers"),
        Binding("t", "team", "Start a team", id="board.team"),
        Binding("o", "session", "Open the task's session", id="board.session"),
        Binding("m", "verb('merge')", "Merge the task", id="board.merge"),
        Binding("s", "verb('send_back')", "Send it back, with your comments", id="board.send_back"),
        Binding("e", "verb('edit')", "Edit the task", id="board.edit"),
        Binding("r", "verb('retry')", "Retry the task", id="board.retry"),
        Binding("x,delete", "verb('cancel')", "Cancel the task", id="board.cancel"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.feed = BoardFeed(desk)
        self.banner, self.overview, self.page = Banner(desk.window.palette), BoardOverview(desk), TaskPage(desk)
        self._following: Worker[None] | None = None
        self._drawn_for: object = None
        self._drawn_at = 0.0

    @property
    def card(self) -> Card | None:
        """The one that the keys act on."""
        if self.page.display:
            return self.page.card
        seen = self.overview.lanes.seen
        return seen.card if seen and self.overview.lanes.display and not self._is_among_workers else None

    @property
    def _flows(self) -> BoardFlows:
        return BoardFlows(self.desk, self.feed)

    @property
    def _is_among_workers(self) -> bool:
        return self.desk.frame.focused is self.overview.crew

    def compose(self) -> ComposeResult:
        yield from (self.banner, self.overview, self.page)

    def enter(self) -> None:
        self._draw()
        self.redraw([])
        if self.page.display:
            self.page.enter()
        else:
            self.desk.frame.set_focus(self.overview.home)

    async def carry_out(self, request: ShowBoard | ShowTask | DiffTask) -> None:
        """A slash command that has this tab for its result."""
        if request.vault != self.feed.vault:
            self.feed = BoardFeed(self.desk, request.vault)
            self._stop_following()
        self._close_page()
        if not isinstance(request, ShowBoard):
            self._open_page(await self.desk.call(ShowTask(id=request.id, vault=request.vault)))

    def back(self) -> bool:
        overview = self.overview
        if self.page.display:
            if not self.page.back():
                self._close_page()
        elif self.desk.frame.focused in (overview.crew, overview.glance):
            self.desk.frame.set_focus(overview.home)
        elif overview.entry.display or overview.filter.display:
            (overview.entry if overview.entry.display else overview.filter).clear()
            self._leave_entries()
        else:
            return False
        return True

    def redraw(self, news: list[Event]) -> None:
        if not self.display or self.desk.lost:
            self._stop_following()
        elif not self._following:
            self._following = self.run_worker(self.feed.follow)
        if not (self.display and self.desk.window.is_running):  # As the window closes, its panes go first.
            return
        if self.page.display:
            self.page.redraw(news)
        else:
            state = (self.feed, self.feed.version, self.desk.window.size)
            is_stale = state != self._drawn_for or any(isinstance(event, SessionUpdated) for event in news)
            if is_stale or monotonic() - self._drawn_at > _PAINT_SECONDS:
                self._drawn_for = state
                self._draw()
        self._warn()

    def hints(self) -> Sequence[Hint | None]:
        return board_hints(self.desk, self.feed, self.overview, self.page, self.card)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self.page.display and action in ("new", "filter", "workers"))

    def action_new(self, after: bool = False) -> None:
        if after and self.card:
            self._add("", partial(self._flows.create_in_form, after=self.card))
        else:
            self.overview.entry.open()

    def action_filter(self) -> None:
        self.overview.filter.open()

    def action_worker(self) -> None:
        """For a task that waits, the form has the role that it asks for."""
        role = card.role if (card := self.card) and card.status == "pending" else ""
        self.desk.run(partial(self._flows.start_worker, role))

    def action_workers(self) -> None:
        self.desk.frame.set_focus(self.overview.home if self._is_among_workers else self.overview.crew)

    def action_team(self) -> None:
        self.desk.run(self._flows.start_team)

    def action_session(self) -> None:
        if not (card := self.card):
            return
        if not (session := self.desk.sessions.get((card.work and card.work.session) or "")):
            why = "was deleted, or is on its worker's machine" if card.work else "starts when an agent takes it"
            self.notify(f"The session of task {card.id} {why}.")
            return
        self.desk.show(session.id)
        self.desk.tabs.sessions()
        if self.desk.proposals(session.id):
            self.desk.frame.action_do("next_waiting")

    def action_verb(self, verb: str) -> None:
        if not (card := self.card):
            return
        if card.in_column not in VERBS[verb]:
            self.notify(f"To {verb.replace('_', ' ')}, a task must be in {' or '.join(VERBS[verb])}.")
        elif verb in ("merge", "send_back"):
            self.desk.run(partial(self._settle, card, merge=verb == "merge"))
        else:
            flows = self._flows
            self.desk.run(partial({"edit": flows.edit, "retry": flows.retry, "cancel": flows.cancel}[verb], card))

    @on(RowList.Chosen, "CardList")
    def _chosen(self, message: RowList.Chosen) -> None:
        self.overview.lanes.point_at(message.key)
        if (seen := self.overview.lanes.seen) and seen.needs_person:
            self.action_session()
        elif seen:
            self._open_page(seen.card)

    @on(RowList.Chosen, "WorkerList")
    def _worker_chosen(self) -> None:
        if hand := self.overview.crew.hand:
            flows = self._flows
            self.desk.run(partial(flows.read_log, hand.worker) if hand.worker else partial(flows.start_team, hand.name))

    def on_worker_list_stop_wanted(self) -> None:
        if (hand := self.overview.crew.hand) and hand.worker and hand.worker.alive:
            self.desk.run(partial(self._flows.stop, hand.worker))
        elif hand:
            self.notify(f"{hand.name} is not running here.")

    @on(DiffView.Chosen)
    def _try_again(self) -> None:
        async def ask() -> None:
            await self.desk.call(ShowBoard(limit=1, vault=self.feed.vault))
            self._stop_following()
            self.desk.changed()

        if self.feed.failure and not self.page.display:
            self.desk.run(ask)

    def on_lanes_moved(self) -> None:
        lanes = self.overview.lanes
        if lanes.seen and lanes.is_at_an_end and self.feed.unseen.get(lanes.seen.card.in_column):
            self._widen()
        self._draw()
        self.desk.changed()

    def on_row_list_moved(self) -> None:
        self.desk.changed()

    def on_input_changed(self, message: Input.Changed) -> None:
        if message.input is self.overview.filter:
            self._widen()
            self._draw()

    def on_input_submitted(self, message: Input.Submitted) -> None:
        if message.input is self.overview.entry and (sentence := self.overview.entry.text.strip()):
            self._add(sentence, self._flows.create)
        self._leave_entries()

    def on_task_entry_more_wanted(self) -> None:
        self._add(self.overview.entry.text.strip(), self._flows.create_in_form)
        self._leave_entries()

    def on_resize(self) -> None:
        self.desk.changed()

    def _add(self, sentence: str, create: Callable[[str], Awaitable[Card | None]]) -> None:
        """A sentence that does not become a task is there again at the next `n`."""

        async def add() -> None:
            card = None
            try:
                card = await create(sentence)
            finally:
                if card:
                    self.overview.lanes.point_at(card.id)
                    self.desk.changed()
                elif not entry.value:
                    entry.text = sentence

        (entry := self.overview.entry).clear()
        self.desk.run(add)

    def _leave_entries(self) -> None:
        self.overview.entry.display, self.overview.filter.display = False, bool(self.overview.filter.value.strip())
        self.enter()

    async def _settle(self, card: Card, *, merge: bool) -> None:
        """The two ways out of review. Afterwards the cursor is on the next task there."""
        page, feed, flows = self.page, self.feed, self._flows
        comments, diff = page.comments_on(card), page.diff if page.display else None
        try:
            if not await (flows.merge(card, diff, comments) if merge else flows.send_back(card, comments)):
                return
        finally:
            page.reload()
        await page.drop_comments(card, comments)
        if self.card and self.card.id == card.id and self.display and self.desk.frame is self.desk.window.screen:
            self._close_page()
            if other := next((c for c in feed.cards.values() if c.in_column == "review" and c.id != card.id), None):
                self.overview.lanes.point_at(other.id)

    def _draw(self) -> None:
        self._drawn_at = monotonic()
        self.overview.show(self.feed)

    def _warn(self) -> None:
        problems = self.feed.problems
        if self.page.display:
            trouble = self.page.trouble if self.page.list.entry.file else ""  # The details have it in full.
            self.banner.show(trouble and f"! {trouble}", "attention")
        else:
            more = f" ({len(problems) - 1} more)" * (len(problems) > 1)
            self.banner.show(f"✗ {problems[0]}{more}" if problems and not self.feed.failure else "")

    def _open_page(self, card: Card) -> None:
        self.overview.display = False
        self.page.open(self.feed, card)

    def _close_page(self) -> None:
        self.overview.display, self.page.display = True, False
        self.desk.frame.minimize()
        self.enter()

    def _widen(self) -> None:
        if self.feed.limit < MOST_CARDS and any(self.feed.unseen.values()):
            self.feed.limit = MOST_CARDS
            self._stop_following()
            self.desk.changed()

    def _stop_following(self) -> None:
        if self._following:
            self._following.cancel()
            self._following = None


BoardTab.KEY_SECTIONS = {"Board": (BoardTab, Lanes, TaskEntry), "Workers": (WorkerList,), **Reviewing.KEY_SECTIONS}
