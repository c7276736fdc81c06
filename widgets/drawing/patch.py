"""Unified hunks, read so that any line's number and counterpart are found without a walk from the top."""

import re
from bisect import bisect_right
from functools import cached_property

_HEADER = re.compile(r"@@ -(\d{1,12})(?:,\d+)? \+(\d{1,12})(?:,\d+)? @@")
_REPLACEMENT = re.compile(r"(?<!-)(-++)\\?(\++)")


class Patch:
    def __init__(self, text: str) -> None:
        lines = text.removesuffix("\n").split("\n") if text else []
        if "\r" in text and all(line.endswith("\r") for line in lines if line.startswith((" ", "+", "-"))):
            lines = [line.removesuffix("\r") for line in lines]  # Line ends are shown only where they differ.
        self.lines = lines
        self.marks = "".join([line[:1] or " " for line in lines])
        """The first character of each line."""
        self.has_both_sides = "-" in self.marks and "+" in self.marks

    @cached_property
    def digits(self) -> int:
        """The width of the longest line number."""
        last = len(self.lines) - 1
        return max(3, *(len(str(self.number(last, old=old))) for old in (True, False)))

    def number(self, index: int, *, old: bool) -> int:
        """Of a line, in the old file or in the new."""
        header = self.marks.rfind("@", 0, index)
        starts = _HEADER.match(self.lines[header]) if header >= 0 else None
        first = int(starts[1 if old else 2]) if starts else 1
        return first + sum(self.marks.count(mark, header + 1, index) for mark in (" -" if old else " +"))

    def partner(self, index: int) -> int | None:
        """The added line that takes a removed line's place, or the other way round."""
        if (place := bisect_right(self._replacements, index, key=re.Match[str].start)) == 0:
            return None
        found = self._replacements[place - 1]
        removed, added = range(*found.span(1)), range(*found.span(2))
        for own, other in ((removed, added), (added, removed)):
            if index in own and index - own.start < len(other):
                return other[index - own.start]
        return None

    @cached_property
    def _replacements(self) -> list[re.Match[str]]:
        return list(_REPLACEMENT.finditer(self.marks))
