"""Wrapped, styled lines. They are plain tuples, as wrapping Rich's Text takes many times longer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.text import Text

Run = tuple[str, str]
"""A text that is safe to show, and its Rich style."""


class Line(NamedTuple):
    runs: Sequence[Run] = ()
    lead: Sequence[Run] = ()
    """What is drawn before the runs and is no part of the text: margins, bars and line numbers."""
    glue: str = "\n"
    """What stood between the line before and this one, until the text was wrapped."""
    fill: str = ""
    """The style under the runs, and on to the right edge."""

    @property
    def plain(self) -> str:
        return "".join(text for text, _ in self.runs)

    def drawn(self, width: int) -> list[Run]:
        if not self.fill:
            return [*self.lead, *self.runs]
        runs = [*self.lead, *((text, f"{self.fill} {style}") for text, style in self.runs)]
        return [*runs, (" " * (width - cells(runs)), self.fill)]

    def text(self, width: int) -> Text:
        return Text.assemble(*((text, style.strip()) for text, style in self.drawn(width)))


BLANK = Line()


def cells(runs: Iterable[Run]) -> int:
    return sum(len(text) if text.isascii() else cell_len(text) for text, _ in runs)


def wrap(runs: Iterable[Run], width: int, *, words: bool = True) -> list[Line]:
    """Nothing is cut off. With `words`, a line breaks at a space if it has one; without, at the edge."""
    lines: list[Line] = []
    for row in rows(runs):
        row = [(text.replace("\t", "    "), style) for text, style in row]
        plain, glue = "".join(text for text, _ in row), "\n"
        for start, end, following in _breaks(plain, max(width, 2), words):
            lines.append(Line(between(row, start, end), glue=glue))
            glue = plain[end:following]
    return lines


def rows(runs: Iterable[Run]) -> list[list[Run]]:
    """The runs, split at newlines."""
    found: list[list[Run]] = [[]]
    for text, style in runs:
        first, *others = text.split("\n")
        if first:
            found[-1].append((first, style))
        found += [[(other, style)] if other else [] for other in others]
    return found


def between(runs: Iterable[Run], start: int, end: int) -> list[Run]:
    """The characters from `start` up to `end`, in their styles."""
    found: list[Run] = []
    for text, style in runs:
        if end <= 0:
            break
        if start < len(text):
            found.append((text[max(start, 0) : end], style))
        start, end = start - len(text), end - len(text)
    return found


def marked(runs: Sequence[Run], spans: Iterable[tuple[int, int]], style: str) -> list[Run]:
    """The runs with a style laid over some spans of characters, which are in order."""
    found: list[Run] = []
    done = 0
    for start, end in spans:
        found += between(runs, done, start)
        found += [(text, f"{own} {style}") for text, own in between(runs, start, end)]
        done = end
    return found + between(runs, done, sum(len(text) for text, _ in runs))


def clipped(runs: Sequence[Run], width: int) -> list[Run]:
    """The runs on one line, ending in an ellipsis if they do not fit."""
    if cells(runs) <= width:
        return list(runs)
    plain = "".join(text[: width * 4] for text, _ in runs)
    kept = between(runs, 0, len(set_cell_size(plain, max(width - 1, 0)).rstrip()))
    return [*kept, ("…", kept[-1][1] if kept else "")]


def shortened(text: str, width: int) -> str:
    return Line(clipped([(text, "")], width)).plain


def led(lines: Iterable[Line], first: Run, rest: Run | None = None) -> list[Line]:
    """The lines after a margin: `first` on the first, and `rest` or as many spaces on the others."""
    rest = rest or (" " * cell_len(first[0]), "")
    return [
        Line(line.runs, (rest if place else first, *line.lead), line.glue, line.fill)
        for place, line in enumerate(lines)
    ]


def _breaks(text: str, width: int, words: bool) -> Iterator[tuple[int, int, int]]:
    """Where each line starts and ends, and where the next one starts."""
    start = 0
    while (end := start + _fitting(text, start, width)) < len(text):
        space = text.rfind(" ", start, end + 1) if words else -1
        end, following = (space, space + 1) if space > start and text[start:space].strip() else (end, end)
        yield start, end, following
        start = following
    if start < len(text) or not text:
        yield start, len(text), len(text)


def _fitting(text: str, start: int, width: int) -> int:
    if text[start : start + width + 1].isascii():
        return width
    return max(len(chop_cells(text[start : start + width * 3], width)[0]), 1)
