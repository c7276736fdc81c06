"""A file's text, with line numbers and the colours of its language."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...backend.model.safe_text import visible
from ...themes.palette import Palette
from .lines import Line, led, rows, wrap
from .parts import Part
from .syntax import highlighted

_FEWEST_LINES, _MOST_LINES = 40, 400
_MOST_CHARACTERS = 20_000


def source_parts(text: str, language: str, first: int = 1) -> dict[int, Part]:
    """By the number of their first lines."""
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    digits = max(len(str(first + len(lines) - 1)), 3)

    def draw(source: str, start: int, width: int, palette: Palette) -> list[Line]:
        muted, drawn = palette.style("muted"), list[Line]()
        for number, row in enumerate(rows(highlighted(visible(source).expandtabs(4), language, palette)), start):
            drawn += led(wrap(row, width - digits - 2, words=False), (f"{number:>{digits}}  ", muted))
        return drawn

    sources = ((first + start, "\n".join(lines[start:end])) for start, end in _spans(lines))
    return {start: Part(partial(draw, source, start), source) for start, source in sources}


def _spans(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each is coloured alone, so it ends where a string or a comment is unlikely to be open."""
    start = size = 0
    in_quotes = False
    for at, line in enumerate(lines):
        is_break = at - start >= _FEWEST_LINES and not (lines[at - 1] or in_quotes or line[:5].isspace())
        if is_break or at - start >= _MOST_LINES or size > _MOST_CHARACTERS:
            yield start, at
            start, size, in_quotes = at, 0, False
        size += len(line)
        in_quotes ^= bool((line.count('"""') + line.count("```")) % 2)
    yield start, len(lines)
