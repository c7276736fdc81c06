"""A three-way merge by lines.

`git merge-file` refuses two changes that merely touch, such as a line added right under one that an agent wrote. That
is the commonest thing for a person to do before an undo, so here only changes to the same lines conflict.
"""

from collections.abc import Collection
from typing import NamedTuple

from ..workspace.diffs import changed_spans, hunks, split_lines


class Overlap(Exception):
    def __init__(self, line: int) -> None:
        self.line = line
        """In `ours`, from 1."""


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[str]
    at: int
    """Where its lines start on its own side."""


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    base_lines = _lines(base)
    mine, others = (_edits(base_lines, _lines(side)) for side in (ours, theirs))
    result, place, last, last_is_mine = list[str](), 0, None, False
    for edit, is_mine in sorted([(edit, True) for edit in mine] + [(edit, False) for edit in others]):
        if last and edit[:3] == last[:3]:
            continue
        # Of two insertions at one place, nothing says which comes first.
        if last and (edit.start < place or edit.start == edit.end == last.start == last.end):
            raise Overlap((last if last_is_mine else edit).at + 1)
        result += base_lines[place : edit.start] + edit.lines
        place, last, last_is_mine = edit.end, edit, is_mine
    result += base_lines[place:]
    if any(not line.endswith("\n") for line in result[:-1]):  # Two lines would run together.
        raise Overlap(len(_lines(ours)))
    return "".join(result).encode("latin-1")


def without_hunks(old: bytes, new: bytes, numbers: Collection[int]) -> bytes:
    """`new` with those hunks of its diff taken back. They count from 1."""
    old_lines, lines = _lines(old), _lines(new)
    for number, hunk in reversed(list(enumerate(hunks(old_lines, lines), 1))):
        if number in numbers:
            lines[hunk[0][3] : hunk[-1][4]] = old_lines[hunk[0][1] : hunk[-1][2]]
    return "".join(lines).encode("latin-1")


def count_hunks(old: bytes, new: bytes) -> int:
    return len(hunks(_lines(old), _lines(new)))


def _lines(content: bytes) -> list[str]:
    """Latin-1 maps each byte to a character and back, so any encoding survives."""
    return split_lines(content.decode("latin-1"))


def _edits(base: list[str], side: list[str]) -> list[_Edit]:
    return [_Edit(i1, i2, side[j1:j2], j1) for tag, i1, i2, j1, j2 in changed_spans(base, side) if tag != "equal"]
