"""What every dialog shares: a round frame with its title and keys, and Escape."""

from collections.abc import Iterable
from typing import TypeVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Static

from ...backend.model.safe_text import one_line, visible
from ...themes.palette import Palette, built_in

T = TypeVar("T")

_LONGEST_TITLE = 64


class Dialog(ModalScreen[T | None]):
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 60%;
        &:ansi { background: transparent; }
        & > #frame {
            width: 76; max-width: 100%; height: auto; max-height: 100%;
            padding: 0 1;
            background: $background;
            border: round $primary;
            border-title-style: bold;
            border-subtitle-color: $text-muted;
            scrollbar-size-vertical: 1;
        }
        & * { scrollbar-size-vertical: 1; }
        & .muted { color: $text-muted; &:ansi { text-style: dim; } }
        & #buttons { height: 1; margin-top: 1; align-horizontal: right; }
        & #buttons > Button {
            min-width: 10; margin-left: 2; padding: 0 1;
            color: $foreground; background: $surface; text-style: none;
            &:ansi { text-style: underline; }
            &:hover { text-style: bold; }
            &:focus { color: $background; background: $primary; text-style: bold; }
            &:ansi:focus { color: $primary; background: ansi_default; text-style: bold reverse; }
        }
    }
    """
    BINDINGS = [Binding("escape", "back_out", "Cancel", id="dialog.cancel")]
    KEYS = "esc cancel"
    AROUND_BODY = 6
    """The rows to leave for all but the part that scrolls, whose class is `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def compose(self) -> ComposeResult:
        heading = one_line(self._heading)
        with Vertical(id="frame") as frame:
            frame.border_subtitle = Content(self.keys())
            if cell_len(heading) > _LONGEST_TITLE:  # The border would cut it short.
                yield literal(self._heading[:400], id="heading")
            elif heading:
                frame.border_title = Content(heading)
            yield from self.contents()

    def on_resize(self) -> None:
        """In a frame that is as tall as its contents, Textual heeds a limit only if it is in cells."""
        for body in self.query(".body"):
            body.styles.max_height = max(self.size.height - self.AROUND_BODY - 2 * bool(self.query("#heading")), 3)

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    @property
    def palette(self) -> Palette:
        """The built-in one that is nearest to the app's theme."""
        theme = self.app.current_theme  # pyright: ignore[reportUnknownMemberType]
        return built_in("terminal" if theme.ansi else "dark" if theme.dark else "light")

    def keys(self) -> str:
        return self.KEYS

    def finish(self, result: T | None) -> None:
        """A second key may be on its way while the dialog closes."""
        if self.is_active:
            self.dismiss(result)

    def action_back_out(self) -> None:
        self.finish(None)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        if event.button.id == "ok":
            self.action_accept()
        else:
            self.action_decline()

    def action_accept(self) -> None:
        raise NotImplementedError

    def action_decline(self) -> None:
        self.action_back_out()


def literal(text: str, *, id: str | None = None, classes: str | None = None) -> Static:
    return Static(Content(visible(text)), id=id, classes=classes)


def buttons(ok: str = "OK", cancel: str = "Cancel") -> Horizontal:
    row = [Button(Content(label), id=id, compact=True) for id, label in (("ok", ok), ("cancel", cancel)) if label]
    for button in row:
        button.active_effect_duration = 0  # While the effect lasts, a button ignores presses.
    return Horizontal(*row, id="buttons")
