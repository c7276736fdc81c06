"""A widget that scrolls a sheet by keys and mouse, lets its text be selected, and paints only lines that changed."""

from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from rich.style import Style
from textual import events
from textual.app import App
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from ...themes.palette import Palette
from ..drawing.lines import Line, Run
from ..drawing.parts import Part
from .frame import MARGINS, Mark, Shown
from .selection import Point, Selection
from .sheet import Place, Row, Sheet
from .window import Window

_WHEEL_LINES = 3


class Pager(Widget, can_focus=True):
    ALLOW_SELECT = False  # Textual's selection is tied to line numbers, and there are none here.
    BINDINGS = [
        Binding("up", "lines(-1)", "Scroll up", show=False, id="scroll.up"),
        Binding("down", "lines(1)", "Scroll down", show=False, id="scroll.down"),
        Binding("pageup", "pages(-1)", "Page up", show=False, id="scroll.page_up"),
        Binding("pagedown", "pages(1)", "Page down", show=False, id="scroll.page_down"),
        Binding("home,g", "first", "Go to the start", show=False, id="scroll.start"),
        Binding("end,G", "last", "Go to the end", show=False, id="scroll.end"),
    ]

    if TYPE_CHECKING:

        @property
        def app(self) -> App[object]: ...  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, palette: Palette, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.auto_links = False
        self.window = Window(Sheet(palette), Place(0))
        self.selection: Selection | None = None
        self._palette = palette
        self._frame: list[Shown] = []
        self._frame_size = Size()
        self._base = Style()
        self._pressed: Point | None = None
        self._holds_bar = self._dragged = False

    @property
    def palette(self) -> Palette:
        return self._palette

    @palette.setter
    def palette(self, palette: Palette) -> None:
        self._palette = palette
        self.repaint()

    @property
    def selected_text(self) -> str:
        return self.selection.text(self.window.sheet) if self.selection else ""

    def repaint(self) -> None:
        if self.is_mounted and self.size:
            before, width = self._frame, self.size.width
            self._lay_out()
            changed = [y for y, (old, new) in enumerate(zip_longest(before, self._frame)) if old != new]
            if changed:
                self.refresh(*(Region(0, y, width, 1) for y in changed))
        else:
            self._frame_size = Size()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style
        if self.size != self._frame_size:
            self._lay_out()
            self._styles_cache.clear()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return (self._frame[y] if y < len(self._frame) else Shown()).strip(self._frame_size.width, self._base)

    def copy(self, text: str) -> None:
        if text:
            self.app.copy_to_clipboard(text)
            count = text.rstrip("\n").count("\n") + 1
            self.notify(f"Copied {count:,} lines" if count > 1 else "Copied", timeout=1.5, markup=False)

    # What a subclass may add

    def cursor_mark(self, row: Row) -> Run:
        return " ", ""

    def marks(self, row: Row) -> list[Mark]:
        return []

    def status(self) -> str:
        """A line to keep below the text."""
        return ""

    def clicked(self, row: Row, column: int) -> None:
        pass

    def looked(self) -> None:
        """The window has its rows, and they are about to be shown."""

    def moved(self) -> None:
        """A person has scrolled."""
        self.repaint()

    # Keys

    def action_lines(self, count: int) -> None:
        self.window.scroll(count)
        self.moved()

    def action_pages(self, count: int) -> None:
        self.action_lines(count * max(self.window.height - 2, 1))

    def action_first(self) -> None:
        self.go_to(Place(0))

    def action_last(self) -> None:
        self.go_to(Place(self.window.sheet.blocks.stop))

    def go_to(self, place: Place) -> None:
        self.window.top = place
        self.window.look()
        self.moved()

    # The mouse

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.action_lines(-_WHEEL_LINES)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.action_lines(_WHEEL_LINES)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragged = False
        if event.button != 1 or not self.window.rows or (offset := event.get_content_offset(self)) is None:
            return
        self._holds_bar = offset.x == self.size.width - 1 and bool(self.window.thumb())
        self._pressed, self.selection = self._point(event), None
        self.capture_mouse()
        if self._holds_bar:
            self._drag(event)
        self.repaint()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed and self.window.rows:
            self._drag(event)

    def on_mouse_up(self) -> None:
        if self._pressed:
            self._pressed = None
            self.release_mouse()
            self.copy(self.selected_text)
            self.moved()

    def on_click(self, event: events.Click) -> None:
        offset, rows = event.get_content_offset(self), self.window.rows
        if self._dragged or event.button != 1 or offset is None or offset.y >= len(rows):
            return
        sign = self._frame[offset.y].sign
        if sign and offset.x >= self.size.width - 1 - len(sign[0]):
            self.action_last()
        elif event.chain == 1:
            self.clicked(rows[offset.y], offset.x - 1)
        else:
            self.selection = Selection.word(rows[offset.y], self._point(event))
            self.copy(self.selected_text)
            self.repaint()

    def _drag(self, event: events.MouseEvent) -> None:
        y, height = event.get_content_offset_capture(self).y, self.window.height
        if self._holds_bar:
            self._dragged = True
            self.go_to(self.window.sheet.place_at(y / max(height - 1, 1)))
        elif self._pressed and (self._dragged or self._point(event) != self._pressed):
            self._dragged = True
            self.window.hold()
            self.window.scroll(min(y, 0) + max(y - height + 1, 0))
            self.selection = Selection.between(self._pressed, self._point(event))
            self.repaint()

    def _point(self, event: events.MouseEvent) -> Point:
        (x, y), rows = event.get_content_offset_capture(self), self.window.rows
        return Point.at(rows[min(max(y, 0), len(rows) - 1)], self.size.width if y >= len(rows) else x - 1)

    # Painting

    def _lay_out(self) -> None:
        window, palette, size = self.window, self._palette, self.size
        width = max(size.width - MARGINS, 4)
        if width != window.sheet.width:
            self.selection = None
            if window.top:  # The same text is on another line now.
                window.top = window.top._replace(line=window.top.line * window.sheet.width // width)
        window.sheet.fit(width, palette)
        window.height, self._frame_size = max(size.height - bool(self.status()), 1), size
        window.look()
        self.looked()
        thumb, bar = window.thumb(), ("▐", palette.style("border"))
        frame = [
            Shown(row.line, self._marks(row), self.cursor_mark(row), bar if y in thumb else (" ", ""))
            for y, row in enumerate(window.rows)
        ]
        frame += [Shown()] * (window.height - len(frame))
        if status := self.status():
            frame.append(Shown(Line([(status, palette.style("accent"))])))
        if window.more_below:
            frame[-1] = frame[-1]._replace(sign=(" ↓ more below ", f"reverse {palette.style('accent')}"))
        self._frame = frame

    def _marks(self, row: Row) -> tuple[Mark, ...]:
        span = self.selection and self.selection.span(row)
        selected = [(*span, self._palette.on("selection", "reverse"))] if span else []
        return (*self.marks(row), *selected)


class FittedPager(Pager):
    """A pager of fixed parts, as tall as they are until it meets its `max-height`."""

    DEFAULT_CSS = "FittedPager { height: auto; }"

    def show_parts(self, parts: Sequence[Part], top: Place | None = None) -> None:
        sheet = Sheet(self.palette, parts)
        sheet.fit(self.window.sheet.width, self.palette)
        self.window.sheet, self.window.top, self.selection = sheet, top or Place(0), None
        self.repaint()
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self.window.sheet.fit(max(width - MARGINS, 4), self.palette)
        return max(len(list(islice(self.window.sheet.down(Place(0)), viewport.height))), 1)
