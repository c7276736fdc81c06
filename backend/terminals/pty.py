"""Our end of a pseudo-terminal, on the event loop."""

import asyncio
import os
import termios
from collections.abc import Callable

_READ_AT_ONCE = 16 * 1024
"""Under a millisecond of work, after which everything else has its turn."""


class Pty:
    def __init__(self, rows: int, cols: int) -> None:
        self._fd, self.theirs = os.openpty()
        self.unwritten = bytearray()
        self._is_open = True
        self._loop = asyncio.get_running_loop()
        os.set_blocking(self._fd, False)
        self.resize(rows, cols)
        settings = termios.tcgetattr(self.theirs)
        settings[0] |= 0x4000  # IUTF8, on Linux and macOS: Backspace takes back a whole character.
        termios.tcsetattr(self.theirs, termios.TCSANOW, settings)

    def listen(self, take: Callable[[bytes], None]) -> None:
        """`theirs` stays open here too, so that a program may close the terminal and open it again."""
        self._loop.add_reader(self._fd, lambda: take(self.read()))

    def read(self) -> bytes:
        data = bytearray()
        try:
            while self._is_open and len(data) < _READ_AT_ONCE and (part := os.read(self._fd, _READ_AT_ONCE)):
                data += part
        except BlockingIOError:
            pass
        except OSError:  # It has been hung up, and would be reported as readable for ever.
            self._loop.remove_reader(self._fd)
        return bytes(data)

    def write(self, data: bytes) -> None:
        if self._is_open:
            self.unwritten += data
            self._flush()

    def resize(self, rows: int, cols: int) -> None:
        if self._is_open:
            termios.tcsetwinsize(self._fd, (rows, cols))

    def close(self) -> None:
        """Whatever still runs on it gets SIGHUP."""
        if self._is_open:
            self._is_open = False
            self._loop.remove_reader(self._fd)
            self._loop.remove_writer(self._fd)
            os.close(self.theirs)
            os.close(self._fd)

    def _flush(self) -> None:
        try:
            del self.unwritten[: os.write(self._fd, self.unwritten)]
        except BlockingIOError:
            pass
        except OSError:
            self.unwritten.clear()
        if self.unwritten:
            self._loop.add_writer(self._fd, self._flush)
        else:
            self._loop.remove_writer(self._fd)
