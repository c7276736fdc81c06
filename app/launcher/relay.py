"""Sends a command line to the daemon, and plays back what comes of it.

It speaks HTTP/1.0 by hand: importing an HTTP library takes several times as long as a whole call does.
"""

import io
import json
import os
import signal
import socket
import time

from ...backend.daemon import start
from ...backend.errors import ForedeckError
from ...backend.folders import Folders
from . import frames, terminal

_COMPLETION_SECONDS = 2
_LAST_WORD_SECONDS = 5


def relay(argv: list[str], folders: Folders, *, start_it: bool) -> int:
    call = _Call(argv, folders)
    signal.signal(signal.SIGTERM, call.hang_up)
    for attempt in range(start.ATTEMPTS):
        if connection := start.connect(folders):
            identity = f"{start.IDENTITY_HEADER}: {start.identity(folders)}\r\n"
            if reply := _post(connection, frames.CALL_ROUTE, call.body, identity):
                return call.play(reply)
        elif not start_it:
            raise start.not_running()
        time.sleep(0.05 * attempt)
        start.ensure(folders, os.environ)
    raise start.lost(folders)


def relay_if_running(argv: list[str], folders: Folders) -> int | None:
    """For completion, which starts no daemon, replaces none that is outdated, and does not wait long for one."""
    call = _Call(argv, folders)
    if not (connection := start.connect(folders)):
        return None
    connection.settimeout(_COMPLETION_SECONDS)
    try:
        reply = _post(connection, frames.CALL_ROUTE, call.body)
        return call.play(reply) if reply else None
    except TimeoutError:
        return None


def _post(connection: socket.socket, route: str, body: bytes, headers: str = "") -> io.BufferedReader | None:
    """The reply's body, or None if the daemon has done nothing with the request."""
    head = f"POST /{route} HTTP/1.0\r\ncontent-length: {len(body)}\r\n{headers}\r\n"
    with connection:
        try:
            connection.sendall(head.encode() + body)
            reply = connection.makefile("rb")
            status = reply.readline().split()[1:2]
            while reply.readline().strip():
                pass
        except ConnectionError:
            return None
    return reply if status == [b"200"] else None


class _Call:
    def __init__(self, argv: list[str], folders: Folders) -> None:
        self._id = os.urandom(12).hex()
        self._folders = folders
        self._last_printed = (frames.STDOUT, b"\n")
        self._is_printing = self._is_ending = False
        body = {"id": self._id, "argv": argv, "cwd": os.getcwd(), "env": dict(os.environ), "terminal": terminal.facts()}
        self.body = json.dumps(body).encode()

    def play(self, reply: io.BufferedReader) -> int:
        """Leaving this hangs up, which cancels a `run` and leaves a session's turn to go on."""
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # As for a script's job in the background.
            signal.signal(signal.SIGINT, self._interrupt)
        try:
            with reply:
                return self._follow(reply)
        except (ForedeckError, KeyboardInterrupt):
            self._free_the_line()
            raise

    def hang_up(self, *_: object) -> None:
        """End with the envelope, and not in the middle of a record. The alarm ends us if no one reads them."""
        if not self._is_ending:
            self._is_ending = True
            signal.alarm(_LAST_WORD_SECONDS)
            if not self._is_printing:
                raise KeyboardInterrupt

    def _follow(self, reply: io.BufferedReader) -> int:
        while frame := _next_frame(reply):
            kind, payload = frame
            if kind == frames.EXIT:
                return int(payload)
            if kind == frames.WANT_STDIN:
                self._tell(frames.ANSWER, terminal.read_stdin(float(payload) if payload else None))
            elif kind == frames.RUN_ON_TERMINAL:
                self._tell(frames.ANSWER, str(terminal.run(**json.loads(payload))).encode())
            elif payload:
                self._is_printing, self._last_printed = True, frame
                terminal.write(1 if kind == frames.STDOUT else 2, payload)
                self._is_printing = False
                if self._is_ending:
                    raise KeyboardInterrupt
        raise start.lost(self._folders)

    def _free_the_line(self) -> None:
        """The failure that follows must start a line, and not share one with an answer or with the progress."""
        kind, payload = self._last_printed
        if kind == frames.STDERR and payload.endswith(b"\r"):
            terminal.write(2, b"\r\x1b[K")
        elif kind == frames.STDOUT and not payload.endswith(b"\n"):
            terminal.write(1, b"\n")

    def _interrupt(self, *_: object) -> None:
        """The command gets to end in good order. A second Ctrl+C does not wait for that."""
        signal.signal(signal.SIGINT, self.hang_up)
        self._tell(frames.INTERRUPT, b"")

    def _tell(self, kind: str, body: bytes) -> None:
        if connection := start.connect(self._folders):
            _post(connection, f"{frames.ANSWER_ROUTE}/{self._id}/{kind}", body)


def _next_frame(reply: io.BufferedReader) -> tuple[bytes, bytes] | None:
    try:
        head = reply.read(frames.HEAD)
        length = int.from_bytes(head[1:], "big")
        payload = reply.read(length)
    except ConnectionResetError:
        return None
    return (head[:1], payload) if len(head) == frames.HEAD and len(payload) == length else None
