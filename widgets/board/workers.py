"""Who works on the board, and the teams that could."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.binding import Binding
from textual.message import Message

from ...backend.model.board import Worker
from ...backend.model.crew import Team
from ...backend.model.safe_text import one_line
from ..drawing.board_wording import worker_badge
from ..drawing.wording import Badge, age, plural
from ..rows import RowList, spread

_WIDEST_NAME = 20


class Hand(NamedTuple):
    """A worker or, without one, a saved team that does not run here."""

    name: str
    badge: Badge
    about: str
    worker: Worker | None = None


def hands(workers: Sequence[Worker], teams: Sequence[Team], board: str) -> dict[str, Hand]:
    """A worker that left in good order is no news, so it is left out."""
    problems = {m.id: m.problem for team in teams if team.board == board for m in team.members if m.problem}
    found = {w.id: _at_work(w, problems.get(w.id)) for w in workers if w.alive or not w.stopped or w.id in problems}
    here = {worker.team for worker in workers if worker.alive}
    return found | {f"team {team.id}": _at_rest(team) for team in teams if team.saved and team.id not in here}


def _at_work(worker: Worker, problem: str | None) -> Hand:
    if problem and not worker.alive:
        return Hand(worker.id, Badge("✗", "stopped", "bad"), problem, worker)
    last_heard = None if worker.alive else worker.heartbeat_at and f"last heard {age(worker.heartbeat_at)} ago"
    program = (worker.agent or "a command").rpartition("/")[2]
    roles = ", ".join(role for role in worker.capabilities if role != worker.id)
    task = worker.task and f"{'' if worker.alive else 'start it again to free '}task {worker.task}"
    facts = (task, last_heard, roles, program * (program != worker.id))
    return Hand(worker.id, worker_badge(worker), " · ".join(filter(None, facts)), worker)


def _at_rest(team: Team) -> Hand:
    if team.problem:
        return Hand(team.id, Badge("✗", "broken", "bad"), team.problem)
    if team.running:
        return Hand(team.id, Badge("·", "away", "quiet"), f"a team, running in {team.workspace}")
    return Hand(team.id, Badge("·", "stopped", "quiet"), f"a team of {plural(len(team.members), 'agent')}")


class WorkerList(RowList):
    KEEPS_CURSOR = False
    BINDINGS = [
        Binding("enter", "choose", "Read the worker's log, or start the team", id="workers.open"),
        Binding("x,delete", "stop", "Stop the worker, or its team", id="workers.stop"),
    ]

    class StopWanted(Message):
        pass

    _hands: Mapping[str, Hand] = {}

    @property
    def hand(self) -> Hand | None:
        return self._hands.get(self.cursor or "")

    def show(self, hands: Mapping[str, Hand]) -> None:
        if hands == self._hands and self.border_title:
            return
        self._hands, alive = hands, sum(bool(hand.worker and hand.worker.alive) for hand in hands.values())
        self.border_title = f"Workers {alive or ''}".strip()
        self.set_rows(list(hands))
        self.point_at(self.neighbour(0))

    def action_stop(self) -> None:
        self.post_message(self.StopWanted())

    def draw(self, key: str, part: int, width: int) -> Text:
        hand, style = self._hands[key], self.palette.style
        room = min(max(len(each.name) for each in self._hands.values()), _WIDEST_NAME)
        name, tone = spread(Text(one_line(hand.name)), Text(), room), style(hand.badge.tone)
        about = (one_line(hand.about), style("quiet"))
        return Text.assemble((hand.badge.mark, tone), " ", name, "  ", (f"{hand.badge.word:<7}", tone), "  ", about)
