"""What each line of a pager shows. Two frames are compared to find the lines that need painting."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from ..drawing.lines import BLANK, Line, Run, cells, marked

MARGINS = 2
"""A column on the left for the cursor, and one on the right for the position."""

Mark = tuple[int, int, str]
"""A style over a span of a line's characters."""


class Shown(NamedTuple):
    line: Line = BLANK
    marks: tuple[Mark, ...] = ()
    left: Run = (" ", "")
    right: Run = (" ", "")
    sign: Run | None = None
    """It covers the end of the line."""

    def strip(self, width: int, base: Style) -> Strip:
        room, runs = width - MARGINS, self.line.runs
        for start, end, style in self.marks:
            runs = marked(runs, [(start, end)], style)
        sign = [self.sign] if self.sign and cells([self.sign]) <= room else []
        drawn, room = self.line._replace(runs=runs).drawn(room), max(room - cells(sign), 0)
        if (spare := room - cells(drawn)) >= 0:
            return Strip(
                _segments([self.left, *drawn, (" " * spare, ""), *sign, self.right], base), max(width, MARGINS)
            )
        text = Strip(_segments(drawn, base)).adjust_cell_length(room, base)
        return Strip([*_segments([self.left], base), *text, *_segments([*sign, self.right], base)])


def _segments(runs: Iterable[Run], base: Style) -> list[Segment]:
    """As few as can be, since each is handled several times on its way to the terminal."""
    alike = groupby((run for run in runs if run[0]), itemgetter(1))
    return [Segment("".join(map(itemgetter(0), same)), _style(base, style)) for style, same in alike]


@lru_cache(maxsize=512)
def _style(base: Style, style: str) -> Style:
    return base + Style.parse(style) if style.strip() else base
