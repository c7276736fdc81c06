"""What was spent: a bar for each day, in which each agent has a pattern of its own as well as a colour."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate, pairwise

from rich.text import Text

from ...backend.model.diagnosis import Cost
from ...themes.palette import Palette
from ..drawing.layout import Cell, table
from ..drawing.wording import money
from ..rows import Heading, RowList

_PATTERNS = (("▇", "accent"), ("░", "good"), ("▚", "attention"), ("≡", "keyword"), ("#", "busy"))
"""For the agents that cost most."""
_OTHERS = ("·", "quiet")
_DAY = "%a %m-%d"


class CostChart(RowList):
    """Each currency has its own rows and its own scale."""

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self._days: dict[str, tuple[date, str, dict[str, float]]] = {}
        self._totals: dict[tuple[str, str], float] = {}
        """By currency and agent, the dearest first."""
        self._most: dict[str, float] = {}
        self._patterns: dict[str, tuple[str, str]] = {}

    def show(self, costs: Sequence[Cost]) -> None:
        spent: dict[tuple[date, str], dict[str, float]] = {}
        totals: dict[tuple[str, str], float] = {}
        for cost in (cost for cost in costs if cost.amount > 0):
            spent.setdefault((cost.day, cost.currency), {})[cost.agent] = cost.amount
            totals[cost.currency, cost.agent] = totals.get((cost.currency, cost.agent), 0) + cost.amount
        self._totals = dict(Counter(totals).most_common())
        self._patterns = dict(zip(dict.fromkeys(agent for _, agent in self._totals), _PATTERNS, strict=False))
        self._days, entries = {}, list[str | Heading]()
        currencies = list(dict.fromkeys(currency for currency, _ in self._totals))
        for currency in currencies:
            days = {day: amounts for (day, unit), amounts in spent.items() if unit == currency}
            self._most[currency] = max(sum(amounts.values()) for amounts in days.values())
            entries += [Heading(currency)] * (len(currencies) > 1)
            for day in (max(days) - timedelta(back) for back in range((max(days) - min(days)).days + 1)):
                self._days[key := f"{day} {currency}"] = day, currency, days.get(day, {})
                entries.append(key)
        self.set_rows(entries)
        self.point_at(self.neighbour(0))

    def draw(self, key: str, part: int, width: int) -> Text:
        (day, currency, amounts), style = self._days[key], self.palette.style
        figure = money(sum(amounts.values()), currency).rjust(len(money(self._most[currency], currency)) + 1)
        line = Text.assemble(
            (day.strftime(_DAY), style("quiet")), " ", (figure, "" if amounts else style("quiet")), " "
        )
        agents = [agent for unit, agent in self._totals if unit == currency and agent in amounts]
        scale = max(width - line.cell_len, 1) / self._most[currency]
        ends = [max(round(reached * scale), 1) for reached in accumulate(amounts[agent] for agent in agents)]
        for agent, (start, end) in zip(agents, pairwise([0, *ends]), strict=True):
            pattern, tone = self._patterns.get(agent, _OTHERS)
            line.append(pattern * (end - start), style(tone))
        return line

    def legend(self, period: str, width: int) -> Text:
        """Each agent's pattern, with its figure for the day under the cursor and for the whole period."""
        if self.cursor not in self._days:
            return Text()
        day, currency, amounts = self._days[self.cursor]
        totals = {agent: total for (unit, agent), total in self._totals.items() if unit == currency}
        room = len(money(sum(totals.values()), currency))

        def figure(amount: float | None) -> str:
            return (money(amount, currency) if amount else "–").rjust(room)

        rows: list[Sequence[Cell]] = [
            ((pattern * 3, self.palette.style(tone)), agent, figure(amounts.get(agent)), figure(total))
            for agent, total in totals.items()
            for pattern, tone in [self._patterns.get(agent, _OTHERS)]
        ]
        rows.append(("", ("all", "bold"), *((figure(sum(each.values())), "bold") for each in (amounts, totals))))
        return table(("", "Agent", day.strftime(_DAY), period), rows, width)
