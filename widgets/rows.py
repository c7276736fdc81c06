"""A list with a cursor that draws only the lines in view, and repaints only those that have changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ..backend.model.safe_text import one_line
from ..themes.palette import Palette


class Heading(NamedTuple):
    text: str


def spread(left: Text, right: Text, width: int) -> Text:
    """One line with a text at each end. The left one gives way."""
    line = left.copy()
    line.truncate(max(width - right.cell_len - bool(right), 1), overflow="ellipsis", pad=True)
    return Text.assemble(line, " " * bool(right), right)


def strip_of(line: Text, widget: Widget) -> Strip:
    strip = Strip(line.render(widget.app.console))  # pyright: ignore[reportUnknownMemberType]
    return strip.adjust_cell_length(widget.size.width, Style()).apply_style(widget.rich_style)


class RowList(ScrollView, can_focus=True, inherit_bindings=False):
    """A subclass says how a row is drawn. Rows are known by their keys, so the cursor stays on one that moves."""

    ROW_HEIGHT: ClassVar[int] = 1
    KEEPS_CURSOR: ClassVar[bool] = True
    """Whether the cursor shows while the focus is elsewhere."""
    ALLOW_SELECT = False
    DEFAULT_CSS = "RowList { overflow-x: hidden; overflow-y: auto; scrollbar-size-vertical: 1; }"
    BINDINGS = [
        Binding("up,k", "step(-1)", "Go up", show=False, id="list.up"),
        Binding("down,j", "step(1)", "Go down", show=False, id="list.down"),
        Binding("pageup", "page(-1)", "Go up a page", show=False, id="list.page_up"),
        Binding("pagedown", "page(1)", "Go down a page", show=False, id="list.page_down"),
        Binding("home", "page(-1000000)", "Go to the first", show=False, id="list.first"),
        Binding("end", "page(1000000)", "Go to the last", show=False, id="list.last"),
        Binding("enter", "choose", "Open", id="list.open"),
    ]

    @dataclass
    class Moved(Message):
        """The person has moved the cursor."""

        rows: "RowList"
        key: str

        @property
        def control(self) -> "RowList":
            return self.rows

    @dataclass
    class Chosen(Message):
        rows: "RowList"
        key: str

        @property
        def control(self) -> "RowList":
            return self.rows

    def __init__(self, palette: Palette) -> None:
        super().__init__()
        self.palette = palette
        self.keys: list[str] = []
        self.cursor: str | None = None
        self.empty = ""
        self._entries: Sequence[str | Heading] = []
        self._lines: list[tuple[str | Heading, int]] = []
        self._tops: dict[str, int] = {}
        self._painted: dict[int, Text] = {}

    def draw(self, key: str, part: int, width: int) -> Text:
        """One line of a row."""
        raise NotImplementedError

    def set_rows(self, entries: Sequence[str | Heading]) -> None:
        if entries != self._entries:
            self._entries = entries
            self.keys = [entry for entry in entries if isinstance(entry, str)]
            self._lines = [(e, part) for e in entries for part in range(self.ROW_HEIGHT if isinstance(e, str) else 1)]
            self._tops = {e: y for y, (e, part) in enumerate(self._lines) if isinstance(e, str) and not part}
            self.virtual_size = Size(0, len(self._lines))
        self.repaint()

    def repaint(self) -> None:
        for y, painted in self._painted.items():
            if y < self.size.height and painted != self._text(y):
                self.refresh(Region(0, y, self.size.width, 1))

    def point_at(self, key: str | None) -> None:
        if key != self.cursor:
            self.cursor = key
            self._reveal()
            self.repaint()

    def neighbour(self, step: int, *, wrap: bool = False) -> str | None:
        """The row that many from the cursor. Without `wrap` it goes no further than an end."""
        if self.cursor not in self._tops:
            return next(iter(self.keys), None)
        place = self.keys.index(self.cursor) + step
        return self.keys[place % len(self.keys) if wrap else max(0, min(place, len(self.keys) - 1))]

    def action_step(self, step: int) -> None:
        if (key := self.neighbour(step)) and key != self.cursor:
            self.point_at(key)
            self.post_message(self.Moved(self, key))

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(self.size.height // self.ROW_HEIGHT, 1))

    def action_choose(self) -> None:
        if key := self.neighbour(0):
            self.post_message(self.Chosen(self, key))

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and isinstance(key := self._entry(at.y)[0], str):
            self.point_at(key)
            self.post_message(self.Chosen(self, key))

    def on_resize(self) -> None:
        self._reveal()

    def render_line(self, y: int) -> Strip:
        self._painted[y] = self._text(y)
        return strip_of(self._painted[y], self)

    def _entry(self, y: int) -> tuple[str | Heading, int]:
        y += self.scroll_offset.y
        return self._lines[y] if y < len(self._lines) else (Heading("" if self._lines or y else self.empty), 0)

    def _text(self, y: int) -> Text:
        (entry, part), width = self._entry(y), self.scrollable_content_region.width
        if isinstance(entry, Heading):
            heading = Text(f" {one_line(entry.text)} ", self.palette.style("quiet"))
            heading.truncate(width, overflow="ellipsis")
            rule = "─" * (width - heading.cell_len - 1) * bool(self._lines and entry.text)
            return Text.assemble(heading, (rule, self.palette.style("border")))
        pointed = entry == self.cursor and (self.has_focus or self.KEEPS_CURSOR)
        row = spread(self.draw(entry, part, width - 2), Text(), width - 2)
        line = Text.assemble(("▌" if pointed else " ", self.palette.style("accent")), row, " ")
        if pointed:
            line.stylize_before(self.palette.on("surface"))
        return line

    def _reveal(self) -> None:
        if self.size.height and (top := self._tops.get(self.cursor or "")) is not None:
            heading = int(top > 0 and isinstance(self._lines[top - 1][0], Heading))
            row = Region(0, top - heading, 1, self.ROW_HEIGHT + heading)
            self.scroll_to_region(row, animate=False, force=True, immediate=True)
