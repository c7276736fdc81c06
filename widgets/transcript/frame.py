"""What each line of a pager shows. Two frames are compared to find the lines that need painting."""

from collections.abc import Iterable
from functools import lru_cache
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
        text = Strip(_segments(self.line._replace(runs=runs).drawn(room), base))
        text = text.adjust_cell_length(max(room - cells(sign), 0), base)
        return Strip([*_segments([self.left], base), *text, *_segments([*sign, self.right], base)], max(width, MARGINS))


def _segments(runs: Iterable[Run], base: Style) -> list[Segment]:
    return [Segment(text, _style(base, style)) for text, style in runs if text]


@lru_cache(maxsize=512)
def _style(base: Style, style: str) -> Style:
    return base + Style.parse(style) if style.strip() else base
