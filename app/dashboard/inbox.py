"""The Inbox tab: every proposal that waits, in the order in which they came."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal

from ...backend.model.events import Event
from ...backend.model.proposals import Proposal
from ...widgets.lists import ProposalList
from ...widgets.rows import RowList
from .answering import Answering
from .desk import Desk


class Inbox(Horizontal):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.list = ProposalList(desk.window.palette)
        self.list.border_title = "Inbox"
        self.answering = Answering(desk, retreat=self.list)
        self.display = False

    @property
    def proposal(self) -> Proposal | None:
        return self.answering.proposal

    def compose(self) -> ComposeResult:
        yield from (self.list, self.answering)

    def redraw(self, news: list[Event]) -> None:
        if not self.display:
            return self.answering.show(None, 0)
        waiting = self._desk.proposals()
        pointed = int(self.list.cursor or 0)
        proposal = next((p for p in waiting if p.id >= pointed), waiting[0] if waiting else None)
        self.list.empty = f"Nothing waits for you. {self._desk.keymap.name('sessions_tab')} shows the sessions."
        self.list.show(waiting)
        self.list.point_at(proposal and str(proposal.id))
        self.set_class(not waiting, "-empty")
        return self.answering.show(proposal, len(waiting))

    def enter(self) -> None:
        self.redraw([])
        self.screen.set_focus(self.answering.card if self.proposal else self.list)

    def step(self, step: int) -> None:
        if keys := self.list.keys:
            self.list.point_at(keys[(keys.index(self.list.neighbour(0) or "") + step) % len(keys)])
        self.enter()

    @on(RowList.Moved)
    def _moved(self) -> None:
        self.redraw([])

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        self.enter()
