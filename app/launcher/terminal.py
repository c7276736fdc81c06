"""The caller's standard streams."""

import os
import select
import signal
import sys
from collections.abc import Mapping, Sequence

from ...backend.errors import Code, ForedeckError
from ...backend.remote.wire import write_all

MAX_STDIN = 64 * 1024 * 1024
BROKEN_PIPE = 141

write = write_all


def facts() -> dict[str, int]:
    """What a command needs to know of the terminal in order to print for it."""
    width = next((os.get_terminal_size(fd).columns for fd in (1, 2) if os.isatty(fd)), 0)
    ttys = {"stdin_tty": os.isatty(0), "stdout_tty": os.isatty(1), "stderr_tty": os.isatty(2)}
    return {**ttys, "width": width, "foreground": _is_foreground()}


def _is_foreground() -> bool:
    """A job in the background must not draw over the shell's prompt."""
    try:
        return os.tcgetpgrp(2) == os.getpgrp()
    except OSError:
        return False


def read_stdin(patience: float | None = None) -> bytes:
    """All of it; with `patience`, nothing if it is silent for that long. A signal raises KeyboardInterrupt."""
    data = bytearray()
    before = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        while sys.stdin and select.select([0], [], [], None if data else patience)[0] and (part := os.read(0, 1 << 20)):
            data += part
            if len(data) > MAX_STDIN:
                message = f"The input is over the limit of {MAX_STDIN >> 20} MiB."
                raise ForedeckError(Code.VALIDATION, message, field="stdin")
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return bytes(data)


def run(argv: Sequence[str], env: Mapping[str, str]) -> int:
    """Hand the terminal to a program. Ctrl+C is then the program's, and its output stays off our stdout."""
    import subprocess

    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        return subprocess.call(argv, env={**os.environ, **env}, stdout=2)
    finally:
        signal.signal(signal.SIGINT, before)
