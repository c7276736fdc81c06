"""Which rows of a sheet are in view."""

from itertools import islice

from .sheet import Place, Row, Sheet

_COUNTED_ROWS = 200
"""Up to this many rows out of view are counted. Past that, the position is an estimate."""


class Window:
    def __init__(self, sheet: Sheet, top: Place | None) -> None:
        self.sheet = sheet
        self.top = top
        """None keeps the end in view as the sheet grows."""
        self.height = 1
        self.rows: list[Row] = []
        self.more_above = self.more_below = False

    def look(self) -> None:
        """Work out the rows. There is never room to spare below them while there are more above."""
        sheet = self.sheet
        rows = list(islice(sheet.down(self.top), self.height + 1)) if self.top else []
        self.more_below = len(rows) > self.height
        if len(rows) < self.height:
            rows = list(islice(sheet.up(Place(sheet.blocks.stop)), self.height))[::-1]
        self.rows = rows[: self.height]
        self.more_above = sheet.blocks.start > 0 or (bool(rows) and any(sheet.up(rows[0].place)))

    def hold(self) -> None:
        if self.rows:
            self.top = self.rows[0].place

    def scroll(self, lines: int) -> None:
        if self.rows and lines:
            first = self.rows[0].place
            passed = islice(self.sheet.down(first), lines + 1) if lines > 0 else islice(self.sheet.up(first), -lines)
            self.top = [first, *(row.place for row in passed)][-1]
            self.look()

    def reveal(self, place: Place, above: int = 0) -> None:
        """Put a place in view, with some rows above it, unless it is already."""
        self.look()
        if self.rows and self.rows[0].place <= place <= self.rows[max(len(self.rows) - 3, 0)].place:
            self.hold()
        else:
            self.top = [place, *(row.place for row in islice(self.sheet.up(place), above))][-1]
        self.look()

    def thumb(self) -> range:
        """The rows of the position indicator that stand for what is in view. It touches an end only at that end."""
        if self.height < 3 or not self.rows or not (self.more_above or self.more_below):
            return range(0)
        start, end = (self.sheet.share_before(self.rows[index].place) for index in (0, -1))
        if self.sheet.blocks == range(1) and len(self.sheet.parts(0)) < 12:
            above = len(list(islice(self.sheet.up(self.rows[0].place), _COUNTED_ROWS)))
            below = len(list(islice(self.sheet.down(self.rows[0].place), _COUNTED_ROWS)))
            if max(above, below) < _COUNTED_ROWS:
                start, end = above / (above + below), (above + self.height) / (above + below)
        size = min(max(round((end - start) * self.height), 1), self.height - 2)
        last = self.height - size
        first = min(max(round(start * self.height), 1), last - 1) if self.more_below else last
        return range(first, first + size) if self.more_above else range(size)
