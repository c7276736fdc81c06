"""The state of one terminal. A program's bytes end here: only cells, text and a few modes come out."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from ..model.safe_text import visible
from ..model.terminals import INPUT_MODES, Line, Screen
from .cells import Cells
from .encoder import Encoder
from .native import Ghostty, check, ffi, lib, read_text, sized, track

SCROLLBACK_ROWS = 10_000
_SCROLLBACK_BYTES = 32 << 20
_LONGEST_LINE = 200
"""In rows. One that is longer is read in parts."""
_SYNCHRONISED_OUTPUT = 2026
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_SKIPPED = "[… lines were printed faster than they were read]\n"


class Emulator:
    def __init__(self, rows: int, cols: int, reply: Callable[[bytes], None], *, dark: bool) -> None:
        """`reply` takes the answers to a program's queries. `dark` is the answer about the background."""
        self._ghostty = Ghostty(cols, rows, SCROLLBACK_ROWS, *((_WHITE, _BLACK) if dark else (_BLACK, _WHITE)))
        self._ghostty.on_reply(reply)
        self._terminal = self._ghostty._t[0]
        self._tell_size = ffi.callback("GhosttyTerminalSizeFn", _tell_size)
        self._set("SIZE", self._tell_size)
        self._set("SCROLLBACK_MAX_BYTES", ffi.new("size_t*", _SCROLLBACK_BYTES))
        self._set("KITTY_IMAGE_STORAGE_LIMIT", ffi.new("uint64_t*", 0))
        self._cells = Cells(self._terminal)
        self.encode = Encoder(self._ghostty, self._terminal).encode

    def feed(self, data: bytes) -> None:
        self._ghostty.feed(data)

    def resize(self, rows: int, cols: int) -> None:
        self._ghostty.resize(cols, rows)

    @property
    def is_mid_frame(self) -> bool:
        return self._ghostty.mode(_SYNCHRONISED_OUTPUT)

    @property
    def _is_alternate(self) -> bool:
        return self._ghostty.get("active_screen", "int") == lib.GHOSTTY_TERMINAL_SCREEN_ALTERNATE

    @property
    def _scrollback(self) -> int:
        return self._ghostty.get("scrollback_rows", "size_t")

    def screen(self) -> Screen:
        cols, rows = self._ghostty.size
        return Screen.model_construct(
            rows=rows,
            cols=cols,
            lines=dict(enumerate(self._cells.page(None, rows))),
            cursor=self._ghostty.cursor if self._ghostty.get("cursor_visible", "bool") else None,
            scrollback=self._scrollback,
            alternate=self._is_alternate,
            modes=[mode for mode in INPUT_MODES if self._ghostty.mode(mode)],
        )

    def rows_from(self, top: int, count: int | None) -> Screen:
        (cols, rows), above = self._ghostty.size, self._scrollback
        end = min(above + rows, top + count) if count else above + rows
        lines: list[Line] = []
        for first in range(top, end, rows):
            lines += self._cells.page(min(first, above), rows)[max(0, first - above) :][: end - first]
        return Screen.model_construct(rows=len(lines), cols=cols, lines=dict(enumerate(lines)), scrollback=above)

    def text(self) -> str:
        return visible(self._formatted(0, self._scrollback + self._ghostty.size[1])).rstrip("\n")

    def reader(self) -> Callable[[bool], str]:
        """Each call gives the lines that have been finished since the one before; told that it is the last, all."""
        mark: Any = None

        def read(is_last: bool) -> str:
            nonlocal mark
            if self._is_alternate:  # A program that draws the whole screen finishes no lines.
                return ""
            place = ffi.new("GhosttyPointCoordinate*")
            is_lost = mark and lib.ghostty_tracked_grid_ref_point(mark, lib.GHOSTTY_POINT_TAG_SCREEN, place)
            skipped = _SKIPPED if is_lost and self._scrollback else ""
            start, end = 0 if is_lost else place.y, self._start_of_line()
            mark = self._track(end)
            if is_last:
                rest = self._text(min(start, end), self._scrollback + self._ghostty.size[1]).rstrip("\n")
                return skipped + (rest and rest + "\n")
            return skipped + self._text(start, end)

        return read

    def _start_of_line(self) -> int:
        """The first row of the line that the cursor is on."""
        y = self._scrollback + self._ghostty.cursor[1]
        return next((first for first in range(y, y - _LONGEST_LINE, -1) if not first or not self._continues(first)), y)

    def _continues(self, y: int) -> bool:
        row, answer = ffi.new("GhosttyRow*"), ffi.new("bool*")
        lib.ghostty_grid_ref_row(self._ghostty.ref(0, y, "screen"), row)
        lib.ghostty_row_get(row[0], lib.GHOSTTY_ROW_DATA_WRAP_CONTINUATION, answer)
        return answer[0]

    def _track(self, y: int) -> Any:
        mark = ffi.new("GhosttyTrackedGridRef*")
        point = ffi.new("GhosttyPointS*", {"tag": lib.GHOSTTY_POINT_TAG_SCREEN, "value": {"y": y}})
        check(track(self._terminal, point[0], mark), "track")
        return ffi.gc(mark[0], lib.ghostty_tracked_grid_ref_free)

    def _text(self, start: int, end: int) -> str:
        """Those rows as lines, each with its newline. The formatter leaves out blank ones at the end."""
        last = end
        if end > start and not self._formatted(end - 1, end):
            last = start + bisect_left(range(start, end), True, key=lambda y: not self._formatted(y, end))
        return (visible(self._formatted(start, last)) + "\n" if last > start else "") + "\n" * (end - last)

    def _formatted(self, start: int, end: int) -> str:
        selection, options = sized("GhosttySelection"), sized("GhosttyTerminalSelectionFormatOptions")
        selection.start = self._ghostty.ref(0, start, "screen")[0]
        selection.end = self._ghostty.ref(self._ghostty.size[0] - 1, end - 1, "screen")[0]
        options.emit, options.selection = lib.GHOSTTY_FORMATTER_FORMAT_PLAIN, selection
        options.unwrap = options.trim = True

        def write(*into: Any) -> int:
            return lib.ghostty_terminal_selection_format_buf(self._terminal, options[0], *into)

        return read_text(write)

    def _set(self, option: str, value: Any) -> None:
        check(lib.ghostty_terminal_set(self._terminal, getattr(lib, f"GHOSTTY_TERMINAL_OPT_{option}"), value), option)


def _tell_size(terminal: Any, _: Any, size: Any) -> bool:
    lib.ghostty_terminal_get(terminal, lib.GHOSTTY_TERMINAL_DATA_ROWS, ffi.addressof(size, "rows"))
    lib.ghostty_terminal_get(terminal, lib.GHOSTTY_TERMINAL_DATA_COLS, ffi.addressof(size, "columns"))
    size.cell_width, size.cell_height = 8, 16
    return True
