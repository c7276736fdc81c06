"""A program on a real pseudo-terminal, and the screen that a terminal would show for it."""

import fcntl
import os
import pty
import re
import select
import struct
import termios
import time
from contextlib import suppress

from pyghostty import Terminal

from .deck import PATIENCE


class Tty:
    def __init__(self, deck, *args, cols=100, rows=30, env=None):
        self.screen = Terminal(cols=cols, rows=rows)
        self.raw = bytearray()
        self._fd, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", rows, cols, 0, 0))
        self.process = deck.spawn(
            *args,
            env={**deck.env, "TERM": "xterm-256color", **(env or {})},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        self.screen.on_reply(self._reply)

    def type(self, keys):
        data = keys.encode()
        while data:
            self._pump(0)
            data = data[os.write(self._fd, data[:512]) :]

    def text(self):
        return self.screen.text()

    def wait_for(self, pattern):
        """The match, once the screen has one."""
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern, self.text())):
            assert time.monotonic() < deadline, f"No {pattern!r} on this screen:\n{self.text()}"
            self._pump(0.02)
        return found

    def wait_for_exit(self):
        deadline = time.monotonic() + PATIENCE
        while self._pump(0.02) or self.process.poll() is None:
            assert time.monotonic() < deadline, f"Still running, with this screen:\n{self.text()}"
        return self.process.returncode

    def _reply(self, data):
        os.write(self._fd, data)

    def _pump(self, seconds):
        with suppress(OSError):  # The program has closed its end.
            if select.select([self._fd], [], [], seconds)[0] and (data := os.read(self._fd, 1 << 16)):
                self.raw += data
                self.screen.feed(data)
                return True
        return False
