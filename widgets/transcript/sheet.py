"""Lines that are never counted from the top: a place is named by its block, and reached from one nearby."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...themes.palette import Palette
from ..drawing.lines import Line
from ..drawing.parts import Part

_KEPT_LINES = 1500


class Place(NamedTuple):
    block: int
    part: int = 0
    line: int = 0


class Row(NamedTuple):
    place: Place
    line: Line


class Sheet:
    """One block of fixed parts. A subclass may have many blocks, which change."""

    def __init__(self, palette: Palette, parts: Sequence[Part] = ()) -> None:
        self.palette: Palette = palette
        self.width = 80
        self._fixed = parts
        self._drawn: OrderedDict[Part, list[Line]] = OrderedDict()
        self._weight = 0

    @property
    def blocks(self) -> range:
        """Those that are at hand. There may be earlier ones, down to 0."""
        return range(1)

    def parts(self, block: int) -> Sequence[Part]:
        return self._fixed

    def fit(self, width: int, palette: Palette) -> None:
        if width != self.width or palette is not self.palette:
            self.width, self.palette, self._weight = width, palette, 0
            self._drawn.clear()

    def lines(self, part: Part) -> list[Line]:
        if part in self._drawn:
            self._drawn.move_to_end(part)
            return self._drawn[part]
        while self._weight > _KEPT_LINES:
            self._weight -= len(self._drawn.popitem(last=False)[1]) + 1
        lines = self._drawn[part] = part.draw(self.width, self.palette)
        self._weight += len(lines) + 1
        return lines

    def forget(self, part: Part) -> None:
        if part in self._drawn:
            self._weight -= len(self._drawn.pop(part)) + 1

    def down(self, start: Place) -> Iterator[Row]:
        """The rows from a place on. The place need not exist any more."""
        for block in range(max(start.block, self.blocks.start), self.blocks.stop):
            parts = self.parts(block)
            for part in range(start.part if block == start.block else 0, len(parts)):
                lines = self.lines(parts[part])
                for line in range(start.line if (block, part) == start[:2] else 0, len(lines)):
                    yield Row(Place(block, part, line), lines[line])

    def up(self, end: Place) -> Iterator[Row]:
        """The rows before a place, the nearest first."""
        for block in reversed(range(self.blocks.start, min(end.block + 1, self.blocks.stop))):
            parts = self.parts(block)
            for part in reversed(range(min(end.part + 1, len(parts)) if block == end.block else len(parts))):
                lines = self.lines(parts[part])
                for line in reversed(range(min(end.line, len(lines)) if (block, part) == end[:2] else len(lines))):
                    yield Row(Place(block, part, line), lines[line])

    def share_before(self, place: Place) -> float:
        """Roughly how much comes before a place, from 0 to 1, as if all blocks and all parts were of one size."""
        parts = self.parts(place.block)
        in_part = place.line / max(len(self.lines(parts[place.part])), 1)
        return (place.block + (place.part + in_part) / len(parts)) / self.blocks.stop

    def place_at(self, share: float) -> Place:
        block, in_block = divmod(max(share, 0) * self.blocks.stop, 1)
        if int(block) not in self.blocks or not (parts := self.parts(int(block))):
            return Place(int(block))
        part, in_part = divmod(in_block * len(parts), 1)
        return Place(int(block), int(part), int(in_part * len(self.lines(parts[int(part)]))))
