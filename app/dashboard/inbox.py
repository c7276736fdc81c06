"""The Inbox tab: every proposal that waits, in the order in which they came."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical

from ...backend.model.events import Event
from ...backend.model.proposals import Proposal
from ...widgets.lists import ProposalList
from ...widgets.rows import RowList
from .answering import Answering
from .desk import Desk
from .session_pane import SessionPane
from .tabs import Tab


class InboxTab(Tab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.list = ProposalList(desk.window.palette)
        self.list.border_title = "Inbox"
        self.pane = SessionPane(desk)
        """What led to the proposal."""
        self.answering = Answering(desk, retreat=self.list)

    @property
    def proposal(self) -> Proposal | None:
        return self.answering.proposal

    def compose(self) -> ComposeResult:
        yield from (self.list, Vertical(self.pane, self.answering, id="asked"))

    def redraw(self, news: list[Event]) -> None:
        waiting = self.desk.proposals() if self.display else []
        pointed = int(self.list.cursor or 0)
        proposal = next((p for p in waiting if p.id >= pointed), waiting[0] if waiting else None)
        self.list.empty = f"Nothing waits for you. {self.desk.keymap.name('sessions_tab')} shows the sessions."
        self.list.show(waiting)
        self.list.point_at(proposal and str(proposal.id))
        self.set_class(not waiting, "-empty")
        self.pane.show(proposal and proposal.session_id, news)
        self.answering.show(proposal, waiting)

    def enter(self) -> None:
        self.redraw([])
        self.screen.set_focus(self.answering.card if self.proposal else self.list)

    def step(self, step: int) -> None:
        self.list.point_at(self.list.neighbour(step, wrap=True))
        self.enter()

    @on(RowList.Moved)
    def _moved(self) -> None:
        self.redraw([])

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        self.enter()
