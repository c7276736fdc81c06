"""Keeps a key that was meant for something else from answering a question that has only just appeared."""

from time import monotonic

from textual import events
from textual.widget import Widget


class KeyGuard:
    seconds = 0.5
    """How long the keyboard must be still before an answer counts. A test may set it to 0, or to very long."""

    def __init__(self) -> None:
        self._raised_at: float | None = None
        self._pressed_at: float | None = None

    def raise_now(self) -> None:
        self._raised_at = monotonic()

    def saw(self, event: events.InputEvent, widget: Widget) -> None:
        """A letter that means nothing here shows that someone is typing, and the next might be a y."""
        self._pressed_at = event.time  # If the program is busy, a key is handled long after it was pressed.
        if isinstance(event, events.Key) and event.is_printable and event.key not in widget.screen.active_bindings:
            self.raise_now()

    def blocks(self) -> bool:
        """Whether to ignore the last key. That starts the wait again, so a held key never gets through."""
        at = monotonic() if self._pressed_at is None else self._pressed_at
        if self._raised_at is None or not self.seconds or at >= self._raised_at + self.seconds:
            return False
        self._raised_at = max(self._raised_at, at)
        return True
