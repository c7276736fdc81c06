"""One file's diff as a sheet, with a block for each line of the patch."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import partial

from ...backend.model.changes import ChangedFile, TurnChanges
from ...backend.model.safe_text import one_line
from ...themes.palette import Palette
from ..drawing.diff import Painter
from ..drawing.lines import Line, clipped
from ..drawing.parts import GAP, Part
from ..drawing.patch import Patch
from ..drawing.prose import text_parts
from ..drawing.syntax import language_of
from ..drawing.wording import plural
from ..transcript.sheet import Sheet

_NOTES = {"binary": "A binary file", "link": "A symbolic link", "mode changed": "Its executable bit has changed"}


class DiffSheet(Sheet):
    """Block 0, the first hunk's heading, also holds what is said of the file as a whole."""

    def __init__(self, palette: Palette, file: ChangedFile, comments: Mapping[int, str], company: str) -> None:
        """`comments` are by line, as a comment numbers it. `company` names the session that shares the file."""
        super().__init__(palette)
        self.file, self.patch = file, Patch(file.patch)
        self.hunks = [index for index, mark in enumerate(self.patch.marks) if mark == "@"]
        """Where each starts."""
        self._comments = comments
        self._notes = _notes(file, company)
        self._painter = Painter(self.patch, language_of(file.path))
        self._parts: dict[int, list[Part]] = {}

    @property
    def blocks(self) -> range:
        return range(len(self.patch.lines) or 1)

    def hunk(self, block: int) -> int:
        """From 1, or 0 if there is none."""
        return bisect_right(self.hunks, block)

    def line(self, block: int) -> int:
        """As a comment numbers it."""
        mark = self.patch.marks[block : block + 1]
        return {" ": 1, "+": 1, "-": -1}.get(mark, 0) * self.patch.number(block, old=mark == "-")

    def block_of(self, line: int) -> int:
        """Of a line as a comment numbers it, or 0."""
        starts = (start for start in reversed(self.hunks) if self.patch.number(start + 1, old=line < 0) <= abs(line))
        block = next(starts, 0) + 1
        marks, number = " -" if line < 0 else " +", self.patch.number(block, old=line < 0)
        for index, mark in enumerate(self.patch.marks[block:], block):
            if mark == "@" or (mark in marks and number == abs(line)):
                return index * (mark != "@")
            number += mark in marks
        return 0

    def is_stop(self, block: int) -> bool:
        """Whether the cursor rests there: on code, or on what stands for a reverted hunk."""
        mark = self.patch.marks[block : block + 1]
        return mark == "@" if self.hunk(block) in self.file.undone_hunks else mark in " +-"

    def parts(self, block: int) -> Sequence[Part]:
        if block not in self._parts:
            self._parts[block] = [*self._notes, *self._said(0), *self._own(0)] if block == 0 else self._own(block)
        return self._parts[block]

    def _own(self, block: int) -> list[Part]:
        if block in self.hunks:
            return [Part(partial(self._heading, self.hunk(block)))]
        if not self.hunks or self.hunk(block) in self.file.undone_hunks:
            return []
        line = self.line(block) if self._comments else 0
        return [Part(partial(self._painter.draw_one, block)), *(self._said(line) if line else ())]

    def _said(self, line: int) -> list[Part]:
        return text_parts(self._comments.get(line, ""), "accent", mark="    » ", style="bold")

    def _heading(self, hunk: int, width: int, palette: Palette) -> list[Line]:
        title = f" hunk {hunk} of {len(self.hunks)}{' · reverted' * (hunk in self.file.undone_hunks)} "
        rule, rest = palette.style("border"), "─" * (width - len(title) - 3)
        return [Line(lead=clipped([("───", rule), (title, palette.style("muted")), (rest, rule)], width))]


def turn_parts(turn: TurnChanges) -> list[Part]:
    parts = [*text_parts(turn.prompt, mark="❯ ", mark_tone="accent", style="bold"), GAP]
    parts += text_parts(f"{plural(len(turn.files), 'file')} changed.", "muted")
    if turn.not_covered:
        why = "Not covered, so not shown and not reverted (very large, unreadable, or a nested repository):"
        parts += [GAP, *text_parts(why, "attention", mark="! ")]
        parts += text_parts("\n".join(map(one_line, turn.not_covered)), mark="  ")
    return parts


def _notes(file: ChangedFile, company: str) -> list[Part]:
    doubts = (
        "No tool call named this file: it may be a command's work, or your own." * (not file.named),
        f"The session {one_line(company)} may have changed it at the same time." * bool(file.shared_with),
        "The diff is too long to show whole." * file.is_cut,
    )
    note = _NOTES.get(file.note or "", "" if file.patch or file.is_cut else "An empty file")
    warnings = [part for doubt in doubts for part in text_parts(doubt, "attention", mark="! ")]
    return warnings + text_parts(note and f"{note}.", "muted")
