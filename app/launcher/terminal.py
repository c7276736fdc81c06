"""The caller's standard streams."""

import os
import signal
from collections.abc import Mapping, Sequence

from ...backend.errors import Code, ForedeckError

MAX_STDIN = 64 * 1024 * 1024
BROKEN_PIPE = 141


def facts() -> dict[str, int]:
    """What a command needs to know of the terminal in order to print for it."""
    width = next((os.get_terminal_size(fd).columns for fd in (1, 2) if os.isatty(fd)), 0)
    return {"stdin_tty": os.isatty(0), "stdout_tty": os.isatty(1), "stderr_tty": os.isatty(2), "width": width}


def write(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(fd, view) :]
        except BlockingIOError:  # Node leaves the pipes that it shares non-blocking.
            import select

            select.select([], [fd], [])


def read_stdin() -> bytes:
    data = bytearray()
    while chunk := os.read(0, 1 << 20):
        data += chunk
        if len(data) > MAX_STDIN:
            raise ForedeckError(
                Code.VALIDATION, f"The input is over the limit of {MAX_STDIN >> 20} MiB.", field="stdin"
            )
    return bytes(data)


def run(argv: Sequence[str], env: Mapping[str, str]) -> int:
    """Hand the terminal to a program. Ctrl+C is then the program's, and its output stays off our stdout."""
    import subprocess

    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        return subprocess.call(argv, env={**os.environ, **env}, stdout=2)
    finally:
        signal.signal(signal.SIGINT, before)
