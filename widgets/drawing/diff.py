"""A patch with line numbers, syntax colours and changed words. People approve by it, so nothing is cut off."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, zip_longest
from typing import NamedTuple

from rich.text import Text

from ...backend.model.proposals import FileDiff
from ...backend.model.safe_text import one_line, visible
from ...themes.palette import Palette
from .lines import Line, Run, marked, rows, wrap
from .parts import Drawn, Part
from .patch import Patch
from .syntax import highlighted, language_of

SIDE_BY_SIDE = 140
"""The width from which the old and the new text each have room for a usual line of code."""
_LINES_IN_A_PART = 40
_LONGEST_COMPARED = 5000
_WORD = re.compile(r"\w+|\s+|.")


def diff_lines(diff: FileDiff, width: int, palette: Palette) -> Sequence[Text]:
    """The file's name, then its hunks. Lines are drawn only when they are asked for."""
    return Drawn(diff_parts(diff), width, palette)


def diff_parts(diff: FileDiff) -> list[Part]:
    def heading(width: int, palette: Palette) -> list[Line]:
        note = "  new file" if diff.created else "" if diff.patch else "  no change"
        return wrap(
            [(one_line(diff.path), "bold"), *change_counts([diff], palette), (note, palette.style("muted"))], width
        )

    def rest(width: int, palette: Palette) -> list[Line]:
        note = f"! This is only the start of the patch. All of it is in {one_line(diff.payload or '')}"
        return wrap([(note, palette.style("attention"))], width)

    patch = Patch(diff.patch)
    painter = Painter(patch, language_of(diff.path))
    parts = [Part(heading, diff.path)]
    for start in range(0, len(patch.lines), _LINES_IN_A_PART):
        span = range(start, min(start + _LINES_IN_A_PART, len(patch.lines)))
        parts.append(Part(partial(painter.draw, span), None, partial(painter.height, span)))
    return [*parts, Part(rest)] if diff.payload else parts


def change_counts(diffs: Sequence[FileDiff], palette: Palette) -> list[Run]:
    added, removed = sum(diff.added for diff in diffs), sum(diff.removed for diff in diffs)
    return [(f"  +{added}", palette.style("good")), (f" −{removed}", palette.style("bad"))] if diffs else []


class _Row(NamedTuple):
    """The lines of the patch that are drawn level with each other: one, or one for each side."""

    left: int | None
    right: int | None


class Painter:
    def __init__(self, patch: Patch, language: str) -> None:
        self._patch = patch
        self._language = language
        self._coloured: tuple[range, Palette, list[dict[int, list[Run]]]] | None = None

    def draw(self, span: range, width: int, palette: Palette) -> list[Line]:
        patch, split, room = self._patch, self._is_split(width), self._room(width)
        found = list(self._rows(span, split))
        old, new = (
            self._code([i for i in side if i is not None], palette)
            for side in zip(*found or [_Row(None, None)], strict=True)
        )
        lines: list[Line] = []
        for left, right in found:
            index = left if right is None else right
            assert index is not None
            if patch.marks[index] not in " +-":
                lines += self._remark(index, width, palette)
            elif split:
                before = [] if left is None else self._side(left, old[left], room, palette, old=True)
                after = [] if right is None else self._side(right, new[right], room, palette, old=False)
                lines += _beside(before, after, (width - 1) // 2, palette)
            else:
                lines += self._side(index, (old if right is None else new)[index], room, palette, old=right is None)
        return lines

    def draw_one(self, index: int, width: int, palette: Palette) -> list[Line]:
        """One line, never beside its counterpart. Those around it are coloured with it, and kept for the next call."""
        marks, start = self._patch.marks, index - index % _LINES_IN_A_PART
        if marks[index] not in " +-":
            return self._remark(index, width, palette)
        span = range(start, min(start + _LINES_IN_A_PART, len(marks)))
        if not self._coloured or self._coloured[:2] != (span, palette):
            self._coloured = span, palette, [self._code([i for i in span if marks[i] != m], palette) for m in "-+"]
        old = marks[index] == "-"
        return self._side(index, self._coloured[2][old][index], width - self._patch.digits - 3, palette, old=old)

    def height(self, span: range, width: int) -> int:
        patch, room = self._patch, self._room(width)

        def of(index: int | None) -> int:
            if index is None:
                return 0
            if patch.marks[index] not in " +-":
                return len(wrap([(text, "")], width)) if (text := self._remark_text(index)) else 0
            line = patch.lines[index]
            if len(line) <= room and line.isascii() and line.isprintable():
                return 1
            return len(wrap([(visible(line[1:]), "")], room, words=False))

        return sum(max(of(left), of(right)) for left, right in self._rows(span, self._is_split(width)))

    def _is_split(self, width: int) -> bool:
        return width >= SIDE_BY_SIDE and self._patch.has_both_sides

    def _room(self, width: int) -> int:
        return ((width - 1) // 2 if self._is_split(width) else width) - self._patch.digits - 3

    def _rows(self, span: range, split: bool) -> Iterator[_Row]:
        for index in span:
            mark = self._patch.marks[index]
            if mark == "-":
                yield _Row(index, self._patch.partner(index) if split else None)
            elif mark != "+":
                yield _Row(index, index)
            elif not split or self._patch.partner(index) is None:
                yield _Row(None, index)

    def _code(self, side: list[int], palette: Palette) -> dict[int, list[Run]]:
        """The lines of one side are coloured a hunk at a time, so that a string over several of them is known."""
        patch = self._patch
        found: dict[int, list[Run]] = {}
        for is_code, group in groupby(side, lambda index: patch.marks[index] in " +-"):
            if is_code:
                hunk = list(group)
                code = "\n".join(visible(patch.lines[index][1:]) for index in hunk)
                found.update(zip(hunk, rows(highlighted(code, self._language, palette)), strict=True))
        return found

    def _side(self, index: int, code: list[Run], room: int, palette: Palette, *, old: bool) -> list[Line]:
        patch, mark = self._patch, self._patch.marks[index]
        fill, ink = "", palette.style("muted")
        if mark != " ":
            colour, ink = ("removed", palette.style("bad")) if old else ("added", palette.style("good"))
            if fill := palette.on(colour):
                fill = f"{palette.style('foreground')} {fill}"
            else:  # With no background to tell the sides apart, the text's colour must.
                code = [(text, ink) for text, _ in code]
            if (partner := patch.partner(index)) is not None:
                words = _changed_words(visible(patch.lines[index][1:]), visible(patch.lines[partner][1:]), old)
                code = marked(code, words, palette.on(f"{colour}_word", "reverse"))
        number, lines = str(patch.number(index, old=old)), wrap(code, room, words=False)
        return [
            Line(line.runs, [(f"{'↪' if place else number:>{patch.digits}} {mark} ", f"{fill} {ink}")], line.glue, fill)
            for place, line in enumerate(lines)
        ]

    def _remark(self, index: int, width: int, palette: Palette) -> list[Line]:
        text = self._remark_text(index)
        return wrap([(text, palette.style("muted"))], width) if text else []

    def _remark_text(self, index: int) -> str:
        if self._patch.marks[index] != "@":
            return visible(self._patch.lines[index])
        return "⋮".rjust(self._patch.digits) if index else ""


def _beside(left: list[Line], right: list[Line], half: int, palette: Palette) -> Iterator[Line]:
    for before, after in zip_longest(left, right, fillvalue=Line()):
        first, second = (side._replace(fill=side.fill or " ").drawn(half) for side in (before, after))
        yield Line([*first, ("│", palette.style("border")), *second])


def _changed_words(line: str, other: str, old: bool) -> Iterable[tuple[int, int]]:
    """The spans of `line` that `other` lacks. Lines with little in common have none, as all of them would be marked."""
    from rapidfuzz.distance import Indel

    if max(len(line), len(other)) > _LONGEST_COMPARED:
        return ()
    before, after = (_WORD.findall(text) for text in ((line, other) if old else (other, line)))
    opcodes = Indel.opcodes(before, after).as_list()
    same = sum(len("".join(before[i1:i2]).strip()) for tag, i1, i2, _, _ in opcodes if tag == "equal")
    if same * 5 < len(line.strip()) + len(other.strip()):
        return ()
    offsets = [0, *accumulate(map(len, before if old else after))]
    spans: list[tuple[int, int]] = []
    for tag, i1, i2, j1, j2 in opcodes:
        start, end = (offsets[i1], offsets[i2]) if old else (offsets[j1], offsets[j2])
        if tag != "equal" and end > start:
            joins = spans and not line[spans[-1][1] : start].strip()
            spans.append((spans.pop()[0] if joins else start, end))
    return spans
