"""Anything long is a list of parts that are drawn one at a time, so that only those in view cost anything."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import overload

from rich.text import Text

from ...themes.palette import Palette
from .lines import BLANK, Line, Run, led

PART_SIZE = 1500
"""About a screenful, in characters."""

Draw = Callable[[int, Palette], list[Line]]


@dataclass(frozen=True, eq=False, slots=True)
class Part:
    """The same part always draws the same, so it is a key for its lines."""

    draw: Draw
    source: str | None = None
    """The text that it shows, if that is known without drawing it."""
    height: Callable[[int], int] | None = None
    """Its number of lines at a width, if that is known without drawing it."""


GAP = Part(lambda width, palette: [BLANK], "")
NOTHING = Part(lambda width, palette: [], "")


def indented(parts: Iterable[Part], margin: str = "  ", tone: str = "border") -> list[Part]:
    def shifted(part: Part) -> Part:
        def draw(width: int, palette: Palette) -> list[Line]:
            lead: Run = (margin, palette.style(tone))
            return led(part.draw(width - len(margin), palette), lead, lead)

        height = part.height
        return Part(draw, part.source, height and (lambda width: height(width - len(margin))))

    return [shifted(part) for part in parts]


def portions(text: str) -> Iterator[str]:
    """A text in lengths fit for a part, cut at newlines (which are dropped) unless a line is very long."""
    start = 0
    while len(text) - start > PART_SIZE:
        limit = start + 4 * PART_SIZE
        if (end := text.find("\n", start + PART_SIZE, limit)) >= 0:
            yield text[start:end].removesuffix("\r")
            start = end + 1
        elif limit < len(text):
            yield text[start:limit]
            start = limit
        else:
            break
    yield text[start:]


class Drawn(Sequence[Text]):
    """The lines of some parts, drawn as they are asked for."""

    def __init__(self, parts: Sequence[Part], width: int, palette: Palette) -> None:
        self._parts = parts
        self._width = width
        self._palette = palette
        self._lines: dict[Part, list[Line]] = {}

    def __len__(self) -> int:
        return self._length

    def __bool__(self) -> bool:
        return any(map(self._height, self._parts))

    def __iter__(self) -> Iterator[Text]:
        return self._from(0)

    @overload
    def __getitem__(self, index: int) -> Text: ...
    @overload
    def __getitem__(self, index: slice) -> list[Text]: ...
    def __getitem__(self, index: int | slice) -> Text | list[Text]:
        if isinstance(index, int):
            return next(self._from(range(len(self))[index]))
        start, stop = index.start or 0, index.stop
        if start < 0 or (stop or 0) < 0 or index.step:
            return [self[place] for place in range(len(self))[index]]
        return list(islice(self._from(start), None if stop is None else max(stop - start, 0)))

    @cached_property
    def _length(self) -> int:
        return sum(map(self._height, self._parts))

    def _from(self, start: int) -> Iterator[Text]:
        first = 0
        while start and first < len(self._parts) and (height := self._height(self._parts[first])) <= start:
            first, start = first + 1, start - height
        lines = chain.from_iterable(map(self._draw, self._parts[first:]))
        return (line.text(self._width) for line in islice(lines, start, None))

    def _height(self, part: Part) -> int:
        return part.height(self._width) if part.height else len(self._draw(part))

    def _draw(self, part: Part) -> list[Line]:
        if part not in self._lines:
            self._lines[part] = part.draw(self._width, self._palette)
        return self._lines[part]
