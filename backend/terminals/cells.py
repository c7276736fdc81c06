"""Reads the emulator's cells as styled lines.

Its own VT formatter would be quicker, but it paints the gaps between cells in the colour of the cell before.
"""

import re
from itertools import groupby
from typing import Any

from ..model.terminals import Line, Run
from .native import check, ffi, lib, new, scroll, sized

# The layout of a cell, as `ghostty_type_json` gives it for the pinned version.
_GRAPHEME, _PALETTE_BACKGROUND = 1, 2
_CONTENT, _STYLE, _WIDE_TAIL = 0xFFFFFF << 2, 0xFFFF << 26, 2
_ATTRIBUTES = {
    "bold": "bold",
    "faint": "dim",
    "italic": "italic",
    "underline": "underline",
    "inverse": "reverse",
    "invisible": "conceal",
    "strikethrough": "strike",
}
_CONTROL = re.compile("[\x01-\x1f\x7f-\x9f\ud800-\udfff]")
_REORDERING = re.compile("[\u2028-\u202e\u2066-\u2069]")


class Cells:
    def __init__(self, terminal: Any) -> None:
        self._terminal = terminal
        self._state = new("RenderState", "render_state")
        self._rows = new("RenderStateRowIterator", "render_state_row_iterator")
        self._cells = new("RenderStateRowCells", "render_state_row_cells")
        self._style = sized("GhosttyStyle")
        self._lines: dict[int, Line] = {}

    def page(self, top: int | None, rows: int) -> list[Line]:
        """The screen, or as many rows from `top` of the scrollback. Only rows that have changed are read again."""
        tag = lib.GHOSTTY_SCROLL_VIEWPORT_BOTTOM if top is None else lib.GHOSTTY_SCROLL_VIEWPORT_ROW
        scroll(self._terminal, ffi.new("Scroll*", {"tag": tag, "row": top or 0})[0])
        check(lib.ghostty_render_state_update(self._state[0], self._terminal), "render")
        lib.ghostty_render_state_get(self._state[0], lib.GHOSTTY_RENDER_STATE_DATA_ROW_ITERATOR, self._rows)
        y = ffi.new("uint16_t*")
        while lib.ghostty_render_state_row_iterator_next_dirty(self._rows[0], y):
            self._lines[y[0]] = self._line()
        lib.ghostty_render_state_clean(self._state[0])
        return [self._lines[row] for row in range(rows)]

    def _line(self) -> Line:
        view = ffi.new("GhosttyCellsView*")
        lib.ghostty_render_state_row_get(self._rows[0], lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS_RAW, view)
        lib.ghostty_render_state_row_get(self._rows[0], lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS, self._cells)
        used = (len(ffi.buffer(view.ptr, view.len * 8)[:].rstrip(b"\0")) + 7) // 8
        row: list[int] = ffi.unpack(view.ptr, used)
        runs: list[Run] = []
        start = 0
        for look, alike in groupby(row, lambda cell: cell & (_CONTENT | 3) if cell & 2 else cell & _STYLE):
            cells = list(alike)
            if look & 2:
                runs.append((" " * len(cells), _background(look)))
            else:
                text = "".join(
                    self._grapheme(x) if cell & _GRAPHEME else chr(cell >> 2 & 0x1FFFFF or 32)
                    for x, cell in enumerate(cells, start)
                    if cell >> 42 & 3 != _WIDE_TAIL
                )
                runs.append((_REORDERING.sub("", _CONTROL.sub("�", text)), self._words(start) if look else ""))
            start += len(cells)
        return tuple(runs)

    def _get(self, x: int, what: int, into: Any) -> Any:
        lib.ghostty_render_state_row_cells_select(self._cells[0], x)
        check(lib.ghostty_render_state_row_cells_get(self._cells[0], what, into), "cell")
        return into

    def _grapheme(self, x: int) -> str:
        length = self._get(x, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_GRAPHEMES_LEN, ffi.new("uint32_t*"))[0]
        points = self._get(x, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_GRAPHEMES_BUF, ffi.new("uint32_t[]", length))
        return "".join(map(chr, points))

    def _words(self, x: int) -> str:
        style = self._get(x, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_STYLE, self._style)
        words = [word for name, word in _ATTRIBUTES.items() if getattr(style, name)]
        for prefix, colour in (("", style.fg_color), ("on ", style.bg_color)):
            if colour.tag == lib.GHOSTTY_STYLE_COLOR_PALETTE:
                words.append(f"{prefix}color({colour.value.palette})")
            elif colour.tag == lib.GHOSTTY_STYLE_COLOR_RGB:
                words.append(f"{prefix}#{colour.value.rgb.r:02x}{colour.value.rgb.g:02x}{colour.value.rgb.b:02x}")
        return " ".join(words)


def _background(cell: int) -> str:
    """Of a cell that was erased in a colour."""
    if cell & 3 == _PALETTE_BACKGROUND:
        return f"on color({cell >> 2 & 0xFF})"
    return "on #" + (cell >> 2 & 0xFFFFFF).to_bytes(3, "little").hex()
