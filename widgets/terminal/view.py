"""A terminal's screen. While its program runs and it has the focus, every key but one is the program's."""

from dataclasses import dataclass
from typing import Literal

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Offset, Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from ...backend.model.safe_text import one_line
from ...backend.model.terminals import Input, Line, Screen, Terminal, Typed
from ..drawing.screen import terminal_badge
from . import escapes
from .inputs import pointed, typed

_WHEEL_ROWS = 3
_WHEEL_UP, _WHEEL_DOWN = 4, 5
_ANY_MOTION = 1003
_MARKED, _IDLE_CURSOR = Style(reverse=True), Style(underline=True)


class TerminalView(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "TerminalView { height: 1fr; }"
    BINDINGS = [
        Binding("ctrl+right_square_bracket", "leave", "Leave the terminal", priority=True, id="terminal.leave"),
        Binding("ctrl+s", "share", "Send to the agent", id="terminal.send"),
    ]

    @dataclass
    class Used(Message):
        input: Input

    @dataclass
    class WantsRows(Message):
        top: int

    class Resized(Message):
        pass

    class Shared(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.is_live = False
        """Whether a program is there to take keys."""
        self.top: int | None = None
        """The first row on show, while it is scrolled back. It then holds still."""
        self._screen: Screen | None = None
        self._lines: dict[int, Line] = {}
        self._earlier: dict[int, Line] | None = None
        self._empty = self._state = ""
        self._selection: tuple[Offset, Offset] | None = None
        self._is_selecting = False

    def clear(self, empty: str = "") -> None:
        self._screen, self._lines, self._empty = None, {}, empty
        self.top = self._earlier = self._selection = None
        self.refresh()

    def describe(self, terminal: Terminal | None, *, is_starting: bool = False) -> None:
        self.is_live = is_starting or bool(terminal and terminal.exit_status is None)
        self.border_title = Text(one_line(f"{terminal.label} · {terminal.workspace}") if terminal else "")
        self._state = "" if not terminal or self.is_live else "{} {}".format(*terminal_badge(terminal))
        self._subtitle()
        self.watch_has_focus(self.has_focus)
        self.refresh()

    def show(self, screen: Screen) -> None:
        before, self._screen = self._screen, screen
        self._lines |= screen.lines
        if not before or before.rows != screen.rows:
            self._lines = {y: line for y, line in self._lines.items() if y < screen.rows}
            self.refresh()
        elif self._earlier is None:
            rows = {*screen.lines, *(cursor[1] for cursor in (before.cursor, screen.cursor) if cursor)}
            if rows:
                self.refresh(*(Region(0, y, self.size.width, 1) for y in rows))
        if screen.cursor and self.has_focus:  # For an input method's window.
            self.app.cursor_position = self.content_region.offset + screen.cursor  # pyright: ignore[reportUnknownMemberType]

    def show_rows(self, top: int, screen: Screen) -> None:
        if top == self.top:
            self._earlier, self._selection = screen.lines, None
            self._subtitle(f"{max(0, screen.scrollback - top):,} rows back")
            self.refresh()

    def scroll_rows(self, rows: int) -> None:
        bottom = self._screen.scrollback if self._screen else 0
        top = max(0, (bottom if self.top is None else self.top) + rows)
        if top >= bottom:
            self._to_present()
        elif top != self.top:
            self.top = top
            self.post_message(self.WantsRows(top))

    def render_line(self, y: int) -> Strip:
        width, screen = self.size.width, self._screen
        strip = self._strip(y) if screen or y != 1 else Strip([Segment(f" {self._empty}", Style(dim=True))])
        strip = strip.adjust_cell_length(width, Style())
        if span := self._selected(y):
            strip = _marked(strip, *span, _MARKED)
        elif screen and screen.cursor and screen.cursor[1] == y and self.is_live and self._earlier is None:
            x = screen.cursor[0]
            under = max(1, cell_len(strip.crop(x, x + 2).text[:1]))
            strip = _marked(strip, x, x + under, _MARKED if self.has_focus else _IDLE_CURSOR)
        return strip.apply_style(self.rich_style)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return self.is_live

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "share" or not self.is_live

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        escapes.keeping.set() if _has_focus and self.is_live else escapes.keeping.clear()

    def action_leave(self) -> None:
        self.screen.focus_previous()  # At once, so that the next key is not the program's.

    def action_share(self) -> None:
        self.post_message(self.Shared())

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_key(self, event: events.Key) -> None:
        if self.is_live:
            event.stop().prevent_default()
            self._use(typed(event))
        elif rows := {"up": -1, "down": 1, "pageup": 1 - self.size.height, "pagedown": self.size.height - 1}.get(
            event.key
        ):
            self.scroll_rows(rows)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self._use(Typed(kind="paste", text=event.text))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.capture_mouse()
        if not self._report(event, "press", event.button) and event.button == 1:
            self._is_selecting, self._selection = True, (self._place(event), self._place(event))
            self.refresh()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._is_selecting and self._selection:
            self._selection = self._selection[0], self._place(event)
            self.refresh()
        elif event.button or (self._screen and _ANY_MOTION in self._screen.modes):
            self._report(event, "motion", event.button)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self.release_mouse()
        was_selecting, self._is_selecting = self._is_selecting, False
        if not was_selecting:
            self._report(event, "release", event.button)
        elif spans := {y: span for y in range(self.size.height) if (span := self._selected(y))}:
            self.copy("\n".join(self._strip(y).crop(*span).text.rstrip() for y, span in spans.items()))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, _WHEEL_UP)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, _WHEEL_DOWN)

    def copy(self, text: str) -> None:
        if text.strip():
            self.app.copy_to_clipboard(text)  # pyright: ignore[reportUnknownMemberType]
            self.notify("Copied", timeout=1.5, markup=False)

    def _wheel(self, event: events.MouseEvent, button: int) -> None:
        event.stop()
        if self._report(event, "press", button):
            return
        if self.is_live and self._screen and self._screen.alternate:  # There is no scrollback; a pager takes arrows.
            for _ in range(_WHEEL_ROWS):
                self._use(Typed(kind="key", text="up" if button == _WHEEL_UP else "down"))
        else:
            self.scroll_rows(-_WHEEL_ROWS if button == _WHEEL_UP else _WHEEL_ROWS)

    def _report(self, event: events.MouseEvent, kind: Literal["press", "release", "motion"], button: int) -> bool:
        if is_wanted := bool(self.is_live and self._screen and self._screen.wants_mouse and not event.shift):
            self._use(pointed(event, kind, button, *self._place(event)))
        return is_wanted

    def _place(self, event: events.MouseEvent) -> Offset:
        return (event.screen_offset - self.content_region.offset).clamp(*self.size)

    def _use(self, given: Input) -> None:
        if self.is_live:
            self._to_present()
            self.post_message(self.Used(given))

    def _to_present(self) -> None:
        if self.top is not None or self._selection:
            self.top = self._earlier = self._selection = None
            self._subtitle()
            self.refresh()

    def _subtitle(self, place: str = "") -> None:
        self.border_subtitle = Text(" · ".join(filter(None, (place, self._state))))

    def _strip(self, y: int) -> Strip:
        line = (self._lines if self._earlier is None else self._earlier).get(y, ())
        return Strip(Segment(text, Style.parse(style)) for text, style in line)

    def _selected(self, y: int) -> tuple[int, int] | None:
        if not self._selection or self._selection[0] == self._selection[1]:
            return None
        first, last = sorted(self._selection, key=lambda place: (place.y, place.x))
        if not first.y <= y <= last.y:
            return None
        return first.x if y == first.y else 0, last.x + 1 if y == last.y else self.size.width


def _marked(strip: Strip, start: int, end: int, style: Style) -> Strip:
    """What is already in reverse is turned back, so that the mark shows there too."""
    inside = (
        Segment(text, (own or Style()) + (Style(reverse=False) if own and own.reverse else style))
        for text, own, _ in strip.crop(start, end)
    )
    return Strip.join([strip.crop(0, start), Strip(inside), strip.crop(end)])
