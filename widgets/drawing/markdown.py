"""Markdown as it streams: only the end of a text is ever read or drawn again."""

import re
from functools import cache
from itertools import pairwise
from threading import Thread

from rich.text import Text

from ...themes.palette import Palette, built_in
from .lines import BLANK, Line, led
from .markdown_cuts import Cut, cuts, open_fence
from .parts import Drawn, Part


def split_markdown(text: str) -> list[str]:
    """Top-level pieces that render independently. As the text grows, only the last piece can change."""
    offsets = [0, *(cut.offset for cut in cuts(text, Cut()) if cut.top), len(text)]
    return [text[start:end] for start, end in pairwise(offsets) if end > start]


def markdown_lines(piece: str, width: int, palette: Palette) -> list[Text]:
    """There is no blank line around them: one belongs between two pieces."""
    return list(iter(Drawn(MarkdownFlow().grow(piece), width, palette)))


@cache
def warm_up() -> None:
    """Load the parser and the usual lexers in the background, so that the first reply does not hold up a key."""
    sample = "".join(f"```{language}\nx\n```\n" for language in ("python", "bash"))
    Thread(target=markdown_lines, args=(sample, 80, built_in("dark")), daemon=True).start()


class MarkdownFlow:
    """A growing text as parts of bounded size, however long one fence, table or paragraph in it is."""

    def __init__(self, after: "MarkdownFlow | None" = None) -> None:
        """`after` is a text that this one goes on from, perhaps in the middle of a fence."""
        self._first = self._last = Cut(0, False, open_fence(after._text, after._last)) if after else Cut()
        self._text = ""
        self._settled: list[Part] = []

    def grow(self, text: str) -> list[Part]:
        """The parts of the whole text so far, blank lines included. All but the last are final."""
        if not text.startswith(self._text):
            self._last, self._settled = self._first, []
        self._text = text
        for cut in cuts(text, self._last):
            self._settled.append(_part(text[self._last.offset : cut.offset], self._last, growing=False))
            self._last = cut
        return [*self._settled, _part(text[self._last.offset :], self._last, growing=True)]


def _part(source: str, cut: Cut, *, growing: bool) -> Part:
    def draw(width: int, palette: Palette) -> list[Line]:
        from .markdown_blocks import draw_markdown

        text, margin = source, 0
        if growing:  # Half of a closing fence would show for a moment as a line of code.
            text = re.sub(r"(?:\A|(?<=\n)) *(?:``?|~~?)\Z", "", text)
        if fence := cut.fence:
            margin = min(fence.indent, width // 2)
            text = f"{fence.marks}{fence.info}\n" + re.sub(rf"(?m)^ {{0,{fence.indent}}}", "", text)
        lines = draw_markdown(cut.table + text, width - margin, palette)
        if margin:
            lines = led(lines, (" " * margin, ""))
        if lines and cut.in_line:
            lines[0] = lines[0]._replace(glue="" if fence else " ")
        return [BLANK, *lines] if lines and cut.offset and (cut.top or cut.table) else lines

    return Part(draw, cut.table + source)
