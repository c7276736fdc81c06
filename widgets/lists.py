"""The short lists: a plan, a session's queue, and the proposals that wait."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.binding import Binding
from textual.message import Message

from ..backend.model.blocks import PlanEntry
from ..backend.model.phrases import headline
from ..backend.model.proposals import Proposal
from ..backend.model.safe_text import one_line
from ..backend.model.sessions import QueuedPrompt
from .drawing.wording import PLAN_MARKS, age
from .rows import RowList, spread


class PlanList(RowList):
    KEEPS_CURSOR = False
    DEFAULT_CSS = "PlanList { display: none; height: auto; max-height: 40%; }"

    _steps: Sequence[PlanEntry] = ()

    def show(self, steps: Sequence[PlanEntry]) -> None:
        if steps == self._steps:
            return
        self._steps = steps
        self.display = bool(steps)
        self.border_title = f"Plan {sum(step.status == 'completed' for step in steps)}/{len(steps)}"
        self.set_rows([str(place) for place in range(len(steps))])
        self.point_at(next((str(place) for place, step in enumerate(steps) if step.status != "completed"), None))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "choose"

    def draw(self, key: str, part: int, width: int) -> Text:
        step = self._steps[int(key)]
        tone = self.palette.style({"completed": "good", "in_progress": "busy"}.get(step.status, "quiet"))
        done = self.palette.style("quiet") if step.status == "completed" else ""
        return Text.assemble((PLAN_MARKS.get(step.status, "·"), tone), " ", (one_line(step.content), done))


class QueueList(RowList):
    KEEPS_CURSOR = False
    DEFAULT_CSS = "QueueList { display: none; height: auto; max-height: 5; }"
    BINDINGS = [
        Binding("enter,e", "choose", "Edit", id="queue.edit"),
        Binding("d,delete", "drop", "Drop", id="queue.drop"),
    ]

    @dataclass
    class Dropped(Message):
        prompt: QueuedPrompt

    prompts: Mapping[str, QueuedPrompt] = {}

    def show(self, prompts: Sequence[QueuedPrompt]) -> None:
        self.prompts = {str(prompt.id): prompt for prompt in prompts}
        self.display = bool(prompts)
        if len(prompts) != len(self.keys):
            self.border_title, self.border_subtitle = f"Queued {len(prompts)}", "shift+tab to edit or drop"
        self.set_rows(list(self.prompts))
        self.point_at(self.neighbour(0))

    def action_drop(self) -> None:
        if self.cursor:
            self.post_message(self.Dropped(self.prompts[self.cursor]))

    def draw(self, key: str, part: int, width: int) -> Text:
        return Text.assemble(("○ ", self.palette.style("quiet")), one_line(headline(self.prompts[key].text, width)))


class ProposalList(RowList):
    ROW_HEIGHT = 2

    _proposals: Mapping[str, Proposal] = {}

    def show(self, proposals: Sequence[Proposal]) -> None:
        self._proposals = {str(proposal.id): proposal for proposal in proposals}
        self.set_rows(list(self._proposals))

    def draw(self, key: str, part: int, width: int) -> Text:
        proposal, quiet = self._proposals[key], self.palette.style("quiet")
        if part:
            return Text(f"  {one_line(proposal.session_label)}{' · stale' * proposal.stale}", quiet)
        title = Text.assemble(("! ", self.palette.style("attention")), one_line(headline(proposal.title, width)))
        return spread(title, Text(age(proposal.created_at), quiet), width)
