"""The Health tab's page for what was spent."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget

from ....backend.commands.diagnose import ListCosts
from ....backend.model.diagnosis import Diagnosis
from ....widgets.bars import Hint
from ....widgets.drawing.wording import plural
from ....widgets.health.costs import CostChart
from ....widgets.records import Panel
from ....widgets.rows import RowList
from .page import HealthPage

if TYPE_CHECKING:
    from .tab import HealthTab

_PERIODS = (7, 30, 90, 365)


class CostsPage(HealthPage):
    TITLE = "Costs"
    DEFAULT_CSS = """
    CostsPage {
        & CostChart { height: 1fr; }
        & Panel { height: auto; max-height: 45%; }
        &.-empty Panel { display: none; }
    }
    """
    BINDINGS = [Binding("p", "period", "Show costs for another period", id="costs.period")]

    def __init__(self, tab: "HealthTab") -> None:
        super().__init__(tab)
        self.chart, self.legend = CostChart(self.palette), Panel()
        self.days = self._shown_days = ListCosts().days

    @property
    def entrance(self) -> Widget:
        return self.chart

    def compose(self) -> ComposeResult:
        yield from (self.chart, self.legend)

    async def load(self, found: Diagnosis) -> None:
        costs = (await self.desk.backend.call_if_up(ListCosts(days=(days := self.days)))).items
        self._shown_days, key = days, self.desk.keymap.name("costs.period")
        self.chart.empty = f"No agent has reported a cost in that time. {key} changes the period."
        if (title := f"Cost by day · {plural(days, 'day')}") != self.chart.border_title:
            self.chart.border_title = title
        self.chart.show(costs)
        self.set_class(not self.chart.keys, "-empty")
        self.call_after_refresh(self._explain)

    def hints(self) -> Sequence[Hint | None]:
        return [self.desk.keymap.hint("costs.period", plural(self._next_period(), "day"))]

    def action_period(self) -> None:
        self.days = self._next_period()
        self.tab.reload()

    def _next_period(self) -> int:
        return next((days for days in _PERIODS if days > self.days), _PERIODS[0])

    @on(RowList.Moved)
    @on(RowList.Chosen)
    def _explain(self) -> None:
        self.legend.show(self.chart.legend(plural(self._shown_days, "day"), self.legend.room))
