"""Text picked out with the mouse. It is tied to places, so it stays with its text through scrolling and streaming."""

import re
from itertools import takewhile
from typing import NamedTuple

from rich.cells import set_cell_size

from ..drawing.lines import cells
from .sheet import Place, Row, Sheet


class Point(NamedTuple):
    place: Place
    character: int

    @classmethod
    def at(cls, row: Row, column: int) -> "Point":
        plain = row.line.plain
        before = set_cell_size(plain, max(column - cells(row.line.lead), 0))  # It pads half of a wide character.
        return cls(row.place, min(len(before) - (not plain.startswith(before)), len(plain)))


class Selection(NamedTuple):
    start: Point
    end: Point

    @classmethod
    def between(cls, one: Point, other: Point) -> "Selection":
        """With the characters at both ends."""
        start, end = sorted((one, other))
        return cls(start, Point(end.place, end.character + 1))

    @classmethod
    def word(cls, row: Row, point: Point) -> "Selection | None":
        """A path or an address counts as one word."""
        for word in re.finditer(r"[^\s\"'`()\[\]{}<>,;│]*[\w/]", row.line.plain):
            if word.start() <= point.character < word.end():
                return cls(Point(row.place, word.start()), Point(row.place, word.end()))
        return None

    def span(self, row: Row) -> tuple[int, int] | None:
        if not self.start.place <= row.place <= self.end.place:
            return None
        return (
            self.start.character if row.place == self.start.place else 0,
            self.end.character if row.place == self.end.place else len(row.line.plain),
        )

    def text(self, sheet: Sheet) -> str:
        """As it was before it was wrapped, and without margins or line numbers."""
        rows = takewhile(lambda row: row.place <= self.end.place, sheet.down(self.start.place))
        return "".join(
            (row.line.glue if count else "") + row.line.plain[slice(*self.span(row) or (0, 0))]
            for count, row in enumerate(rows)
        )
