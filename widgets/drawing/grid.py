"""A table whose cells wrap, so that all of it fits the width."""

from collections.abc import Sequence
from itertools import zip_longest

from ...themes.palette import Palette
from .lines import BLANK, Line, Run, cells, wrap

_RULE = " │ "
_NARROWEST = 8

Row = Sequence[Sequence[Run]]


def grid(rows: Sequence[Row], aligns: Sequence[str], width: int, palette: Palette) -> list[Line]:
    """The first row is the heading. Each of `aligns` is `right`, `center`, or anything else for left."""
    rows = [[[(text.replace("\t", " "), style) for text, style in cell] for cell in row] for row in rows]
    wanted = [max(2, *map(cells, column)) for column in zip(*rows, strict=True)]
    widths = _shared(wanted, width - len(_RULE) * (len(wanted) - 1))
    if any(given < min(asked, _NARROWEST) for given, asked in zip(widths, wanted, strict=True)):
        return _records(rows, width)
    border = palette.style("border")
    rule = Line([("─┼─".join("─" * room for room in widths), border)])
    drawn = [_row(row, widths, aligns, border) for row in rows]
    ruled = any(len(row) > 1 for row in drawn[1:])
    lines: list[Line] = []
    for place, row in enumerate(drawn):
        lines += [rule, *row] if place == 1 or (place and ruled) else row
    return lines


def _shared(wanted: list[int], room: int) -> list[int]:
    """Narrow columns get all that they ask for, and the others share the rest."""
    widths = wanted.copy()
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[column] = min(wanted[column], room // (len(wanted) - done))
        room -= widths[column]
    return widths


def _row(row: Row, widths: list[int], aligns: Sequence[str], border: str) -> list[Line]:
    lines: list[Line] = []
    for across in zip_longest(*map(wrap, row, widths), fillvalue=BLANK):
        runs: list[Run] = []
        for cell, room, align in zip(across, widths, aligns, strict=True):
            spare = room - cells(cell.runs)
            before = {"right": spare, "center": spare // 2}.get(align, 0)
            runs += [(" " * before, ""), *cell.runs, (" " * (spare - before), ""), (_RULE, border)]
        lines.append(Line(runs[:-2]))
    return lines


def _records(rows: Sequence[Row], width: int) -> list[Line]:
    """With too many columns for the width, each cell goes on a line of its own, after its heading."""
    lines: list[Line] = []
    for row in rows[1:] or [[()] * len(rows[0])]:
        for heading, cell in zip(rows[0], row, strict=True):
            lines += wrap([*heading, (": ", ""), *cell], width)
        lines.append(BLANK)
    return lines[:-1]
