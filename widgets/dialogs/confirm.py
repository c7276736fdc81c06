from collections.abc import Iterable

from textual import events
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widget import Widget

from .base import Dialog, buttons, literal
from .guard import KeyGuard


class ConfirmDialog(Dialog[bool]):
    """Yes or no. It opens on No, and ignores the keyboard until whatever was being typed has stopped."""

    DEFAULT_CSS = """
    ConfirmDialog > #frame { width: 64; padding: 1 1 0 1; }
    ConfirmDialog #question { height: auto; }
    """
    BINDINGS = [
        Binding("y,Y", "answer(True)", "Yes", id="confirm.yes"),
        Binding("n,N", "answer(False)", "No", id="confirm.no"),
        Binding("left,right", "app.focus_next", "The other button", show=False, id="confirm.other"),
    ]
    AUTO_FOCUS = "#cancel"
    KEYS = "y yes · n no"

    def __init__(self, question: str) -> None:
        super().__init__("Confirm")
        self._question = question
        self._guard = KeyGuard()

    def contents(self) -> Iterable[Widget]:
        yield VerticalScroll(literal(self._question), id="question", classes="body", can_focus=False)
        yield buttons("Yes", "No")

    def on_mount(self) -> None:
        self._guard.raise_now()

    def on_key(self, event: events.Key) -> None:
        self._guard.saw(event, self)
        if event.key == "enter" and self._guard.blocks():
            event.stop()  # Before the button's binding hears of it.
        elif event.key in ("up", "down", "pageup", "pagedown"):
            self.query_one("#question").scroll_relative(y=-3 if "up" in event.key else 3, animate=False)

    def action_answer(self, yes: bool) -> None:
        if not self._guard.blocks():
            self.finish(yes)

    def action_accept(self) -> None:
        self.finish(True)

    def action_decline(self) -> None:
        self.finish(False)
