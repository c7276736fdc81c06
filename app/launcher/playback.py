"""Plays a command's frames on the caller's own streams."""

import json
import signal
from collections.abc import Callable, Iterable

from ...backend.errors import ForedeckError
from . import frames, terminal

_LAST_WORD_SECONDS = 5


class Playback:
    def __init__(self, tell: Callable[[str, bytes], None]) -> None:
        self._tell = tell
        self._last_printed = (frames.STDOUT, b"\n")
        self._is_printing = self._is_ending = False

    def end_on_sigterm(self) -> None:
        signal.signal(signal.SIGTERM, self._hang_up)

    def play(self, reply: Iterable[tuple[bytes, bytes]]) -> int:
        """The reply ends with an exit code, or raises."""
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # As for a script's job in the background.
            signal.signal(signal.SIGINT, self._interrupt)
        try:
            return next(status for kind, payload in reply if (status := self._take(kind, payload)) is not None)
        except (ForedeckError, KeyboardInterrupt):
            self._free_the_line()
            raise

    def _take(self, kind: bytes, payload: bytes) -> int | None:
        if kind == frames.EXIT:
            return int(payload)
        if kind == frames.WANT_STDIN:
            self._tell(frames.ANSWER, terminal.read_stdin(float(payload) if payload else None))
        elif kind == frames.RUN_ON_TERMINAL:
            self._tell(frames.ANSWER, str(terminal.run(**json.loads(payload))).encode())
        elif payload:
            self._is_printing, self._last_printed = True, (kind, payload)
            terminal.write(1 if kind == frames.STDOUT else 2, payload)
            self._is_printing = False
            if self._is_ending:
                raise KeyboardInterrupt
        return None

    def _hang_up(self, *_: object) -> None:
        """End with the envelope, and not in the middle of a record. The alarm ends us if no one reads them."""
        if not self._is_ending:
            self._is_ending = True
            signal.alarm(_LAST_WORD_SECONDS)
            if not self._is_printing:
                raise KeyboardInterrupt

    def _free_the_line(self) -> None:
        """The failure that follows must start a line, and not share one with an answer or with the progress."""
        kind, payload = self._last_printed
        if kind == frames.STDERR and payload.endswith(b"\r"):
            terminal.write(2, b"\r\x1b[K")
        elif kind == frames.STDOUT and not payload.endswith(b"\n"):
            terminal.write(1, b"\n")

    def _interrupt(self, *_: object) -> None:
        """The command gets to end in good order. A second Ctrl+C does not wait for that."""
        signal.signal(signal.SIGINT, self._hang_up)
        self._tell(frames.INTERRUPT, b"")
