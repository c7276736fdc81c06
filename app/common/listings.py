"""A list of records as a table that stays readable on a narrow terminal."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...backend.model.base import Model, Page
from ...widgets.drawing.layout import Cell, lines, table

_READABLE = 24
"""A column is not cut below this many cells while another could be left out instead."""
_GAP = 2


class Layout(NamedTuple):
    nothing: str
    headings: Sequence[str]
    row: Callable[[Any], Sequence[Cell]]
    spare: Sequence[str] = ()
    """The columns to leave out when there is no room, the least important first."""
    whole: str | None = None
    """A column that people copy from. Only the end of a line is then cut."""


def paged(layout: Layout, page: Page[Any], width: int) -> Text:
    return lines([laid_out(layout, page.items, width), which_page(page)])


def which_page(page: Page[Any]) -> Text | None:
    """Only if there are others."""
    count = len(page.items)
    return Text(f"{count:,} of {page.total:,}; this is page {page.page}.", "dim") if count < page.total else None


def laid_out(layout: Layout, items: Sequence[Model], width: int) -> Text:
    if not items:
        return Text(layout.nothing, "dim")
    columns = dict(zip(layout.headings, zip(*map(layout.row, items), strict=True), strict=True))
    if width and "WORKSPACE" in columns:
        columns["WORKSPACE"] = tuple((_tail(_text(cell)), "dim") for cell in columns["WORKSPACE"])
    for heading in layout.spare if width else ():
        if sum(_room(name, cells, name == layout.whole) for name, cells in columns.items()) - _GAP > width:
            del columns[heading]
    text = table(list(columns), zip(*columns.values(), strict=True), 0 if layout.whole else width)
    if not width or max(map(cell_len, text.plain.split("\n"))) <= width:  # Taking it apart costs more than making it.
        return text
    for row in (rows := text.split()):
        row.truncate(width, overflow="ellipsis")
    return lines(rows)


def _room(heading: str, cells: Sequence[Cell], whole: bool) -> int:
    widest = max(cell_len(_text(cell)) for cell in cells)
    return widest and max(widest if whole else min(widest, _READABLE), len(heading)) + _GAP


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell[0]


def _tail(path: str) -> str:
    """It is the end of a path that tells one workspace from another."""
    return path if len(path) <= _READABLE else "…" + path[1 - _READABLE :]
