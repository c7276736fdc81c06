"""Where Markdown can be cut so that each side is drawn alone. More text never moves a cut."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .parts import PART_SIZE

_OPENER = re.compile(r"([ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r"#{1,6} ")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+")
_BEFORE_WORD = re.compile(r" (?=[^\W\d_])")
_LONG = 3 * PART_SIZE


class Fence(NamedTuple):
    indent: int
    marks: str
    info: str

    def is_closed_by(self, line: str) -> bool:
        bare = line.strip()
        return bare.startswith(self.marks) and not bare.strip(self.marks[0]) and _indent(line) < self.indent + 4


class Cut(NamedTuple):
    offset: int = 0
    top: bool = True
    """It is between two top-level pieces. Any other cut only keeps a long piece in portions."""
    fence: Fence | None = None
    table: str = ""
    """The heading rows of the table that it is in."""
    in_line: bool = False


def cuts(text: str, last: Cut) -> Iterator[Cut]:
    """The cuts after `last`. A cut holds all that the search needs in order to go on from it."""
    start, _, fence, table, in_line = last
    previous, has_text, ended = "", not last.top, False
    while start < len(text):
        newline = text.find("\n", start, start + _LONG)
        whole = newline >= 0 or len(text) - start >= _LONG
        line = text[start : newline if newline >= 0 else start + _LONG].rstrip("\r")
        is_blank, at_margin = not line.strip(), not line[:1].isspace()
        opener = _opened_by(line) if whole and not fence and not in_line else None

        if not in_line and start > last.offset and (fence or not is_blank):
            size = start - last.offset
            begins = ended or (opener and not opener.indent) or _HEADING.match(line)
            if not fence and has_text and at_margin and begins:
                table = ""
                yield (last := Cut(start))
            elif (whole or fence) and _is_due(size, last, fence, table, at_margin and "|" not in line):
                yield (last := Cut(start, False, fence, table))
        if not whole:
            return

        has_text = has_text or not is_blank
        if fence:
            if not in_line and fence.is_closed_by(line):
                fence, ended = None, fence.indent == 0
        elif opener:
            fence, table, ended = opener, "", False
        elif not in_line:
            ended = is_blank
            if "|" not in line:
                table = ""
            elif not table and start > last.offset and "|" in previous and _TABLE_RULE.fullmatch(line):
                table = f"{previous}\n{line}\n"

        if in_line := newline < 0:
            word = None if fence else _BEFORE_WORD.search(text, start + _LONG - 200, start + _LONG)
            start = word.end() if word else start + _LONG
            table, ended, has_text = "", False, True
            yield (last := Cut(start, False, fence, in_line=True))
        else:
            start, previous = newline + 1, line


def open_fence(text: str, last: Cut) -> Fence | None:
    """The fence that the text ends in, if it does."""
    fence = last.fence
    for line in text[last.offset :].split("\n"):
        fence = (None if fence.is_closed_by(line) else fence) if fence else _opened_by(line)
    return fence


def _opened_by(line: str) -> Fence | None:
    opener = _OPENER.match(line)
    return opener and Fence(len(opener[1].expandtabs(4)), opener[2], opener[3])


def _is_due(size: int, last: Cut, fence: Fence | None, table: str, is_clean: bool) -> bool:
    """Whether to cut within a piece. A table or a nested list is worse for it, so those are left longer."""
    if last.fence and not fence:
        return True
    return size > (PART_SIZE if fence or (is_clean and not table) else _LONG)


def _indent(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
