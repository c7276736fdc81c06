"""A file's diff with a cursor on one line."""

from collections.abc import Iterable, Sequence
from itertools import islice

from textual.binding import Binding
from textual.message import Message

from ..drawing.lines import Run
from ..drawing.parts import Part
from ..transcript.pager import Pager
from ..transcript.sheet import Place, Row, Sheet
from .diff_sheet import DiffSheet

_AHEAD = 3
"""The rows that stay in view beyond the cursor."""


class DiffView(Pager):
    BINDINGS = [
        Binding("up,k", "step(-1)", "Previous line", show=False, id="diff.up"),
        Binding("down,j", "step(1)", "Next line", show=False, id="diff.down"),
        Binding("enter", "choose", "Comment on the line", show=False, id="diff.comment"),
    ]

    class Chosen(Message):
        """The line under the cursor."""

    class Moved(Message):
        pass

    diff: DiffSheet | None = None
    cursor = 0
    """A block of the sheet."""

    @property
    def hunk(self) -> int:
        return self.diff.hunk(self.cursor) if self.diff else 0

    @property
    def line(self) -> int:
        return self.diff.line(self.cursor) if self.diff else 0

    def show_text(self, parts: Sequence[Part]) -> None:
        self.diff = None
        self._open(Sheet(self.palette, parts), Place(0))

    def show_diff(self, diff: DiffSheet, *, keep_place: bool) -> None:
        self.diff = diff
        self._open(diff, self.window.top if keep_place else Place(0))
        if keep_place:
            self._go([self.cursor, *self._near(diff)])
        elif not self.go_to_hunk(1):
            self.cursor = 0

    def go_to_hunk(self, hunk: int) -> bool:
        """To its first changed line. False if there is no such hunk."""
        if not (diff := self.diff) or not 1 <= hunk <= len(diff.hunks):
            return False
        start = diff.hunks[hunk - 1]
        changed = (block for block in range(start, diff.blocks.stop) if diff.patch.marks[block] in "+-")
        self.window.top = Place(start)
        self._go([start if diff.is_stop(start) else next(changed, start + 1)])
        return True

    def go_to_line(self, line: int) -> None:
        if self.diff:
            self._go(range(self.diff.block_of(line), self.diff.blocks.stop))

    def action_step(self, step: int) -> None:
        if not (self.diff and self._go(range(self.cursor + step, self.diff.blocks.stop if step > 0 else -1, step))):
            self.action_lines(step)

    def action_first(self) -> None:
        super().action_first()
        self._go(self.window.sheet.blocks)

    def action_last(self) -> None:
        super().action_last()
        self._go(reversed(self.window.sheet.blocks))

    def action_choose(self) -> None:
        self.post_message(self.Chosen())

    def clicked(self, row: Row, column: int) -> None:
        if row.place.block == self.cursor:
            self.action_choose()
        else:
            self._go([row.place.block], reveal=False)

    def moved(self) -> None:
        """What the keys act on is always in view."""
        blocks = [row.place.block for row in self.window.rows]
        if blocks and self.cursor not in blocks:
            self._go(blocks if self.cursor < blocks[0] else reversed(blocks), reveal=False)
        self.repaint()

    def cursor_mark(self, row: Row) -> Run:
        if not self.diff or row.place.block != self.cursor:
            return " ", ""
        return "▌", self.palette.style("accent" if self.has_focus else "muted")

    def on_focus(self) -> None:
        self.repaint()

    def on_blur(self) -> None:
        self.repaint()

    def on_resize(self) -> None:
        self.repaint()
        self._go([self.cursor])

    def _near(self, diff: DiffSheet) -> range:
        """The hunk under the cursor, which may just have been reverted or restored."""
        return range(diff.hunks[self.hunk - 1], diff.blocks.stop) if self.hunk else range(0)

    def _open(self, sheet: Sheet, top: Place | None) -> None:
        sheet.fit(self.window.sheet.width, self.palette)
        self.window.sheet, self.window.top, self.selection = sheet, top, None
        self.repaint()

    def _go(self, blocks: Iterable[int], *, reveal: bool = True) -> bool:
        """To the first of them on which the cursor can rest."""
        if not (diff := self.diff) or (block := next(filter(diff.is_stop, blocks), None)) is None:
            return False
        self.cursor = block
        if reveal and self.size:
            self._reveal(Place(block))
        self.repaint()
        self.post_message(self.Moved())
        return True

    def _reveal(self, place: Place) -> None:
        window, sheet = self.window, self.window.sheet
        window.look()
        ahead = min(_AHEAD, (window.height - 1) // 2)
        at = next((y for y, row in enumerate(window.rows) if row.place >= place), window.height)
        if not ahead <= at < window.height - ahead:
            above = ahead if at < ahead else window.height - ahead - 1
            window.top = [place, *(row.place for row in islice(sheet.up(place), above))][-1]
