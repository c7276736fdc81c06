"""Keeps a key that was meant for something else from answering a question that has only just appeared."""

from time import monotonic


class KeyGuard:
    seconds = 0.5
    """How long the keyboard must be still before an answer counts. A test may set it to 0, or to very long."""

    def __init__(self) -> None:
        self._raised_at: float | None = None
        self._pressed_at: float | None = None

    def raise_now(self) -> None:
        self._raised_at = monotonic()

    def pressed(self, at: float | None) -> None:
        """Give the event's own time: if the program is busy, a key is handled long after it was pressed."""
        self._pressed_at = at

    def blocks(self) -> bool:
        """Whether to ignore the last key. That starts the wait again, so a held key never gets through."""
        at = monotonic() if self._pressed_at is None else self._pressed_at
        if self._raised_at is None or not self.seconds or at >= self._raised_at + self.seconds:
            return False
        self._raised_at = max(self._raised_at, at)
        return True
