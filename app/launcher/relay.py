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
from ...backend.folders import Folders
from . import frames, terminal


def relay(argv: list[str], folders: Folders, *, start_it: bool) -> int:
    call_id = os.urandom(12).hex()
    body = {"id": call_id, "argv": argv, "cwd": os.getcwd(), "env": dict(os.environ), "terminal": terminal.facts()}
    for attempt in range(start.ATTEMPTS):
        if (connection := start.connect(folders)) and (
            reply := _post(connection, frames.CALL_ROUTE, json.dumps(body).encode(), folders)
        ):
            return _Playback(call_id, folders).play(reply)
        if not (start_it or connection):
            raise start.not_running()
        time.sleep(0.05 * attempt)
        start.ensure(folders, os.environ)
    raise start.lost(folders)


def _post(connection: socket.socket, route: str, body: bytes, folders: Folders) -> io.BufferedReader | None:
    """The reply's body, or None if the daemon has done nothing with the request."""
    head = f"POST /{route} HTTP/1.0\r\ncontent-length: {len(body)}\r\n"
    head += f"{start.IDENTITY_HEADER}: {start.identity(folders)}\r\n\r\n"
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


class _Playback:
    def __init__(self, call_id: str, folders: Folders) -> None:
        self._call_id = call_id
        self._folders = folders

    def play(self, reply: io.BufferedReader) -> int:
        signal.signal(signal.SIGINT, self._interrupt)
        while frame := _next_frame(reply):
            kind, payload = frame
            if kind == frames.EXIT:
                return int(payload)
            if kind == frames.WANT_STDIN:
                before = signal.signal(signal.SIGINT, signal.default_int_handler)
                self._tell(frames.ANSWER, terminal.read_stdin())
                signal.signal(signal.SIGINT, before)
            elif kind == frames.RUN_ON_TERMINAL:
                self._tell(frames.ANSWER, str(terminal.run(**json.loads(payload))).encode())
            else:
                terminal.write(1 if kind == frames.STDOUT else 2, payload)
        raise start.lost(self._folders)

    def _interrupt(self, *_: object) -> None:
        """The command gets to end in good order. A second Ctrl+C does not wait for that."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self._tell(frames.INTERRUPT, b"")

    def _tell(self, kind: str, body: bytes) -> None:
        if connection := start.connect(self._folders):
            _post(connection, f"{frames.ANSWER_ROUTE}/{self._call_id}/{kind}", body, self._folders)


def _next_frame(reply: io.BufferedReader) -> tuple[bytes, bytes] | None:
    try:
        head = reply.read(frames.HEAD)
        length = int.from_bytes(head[1:], "big")
        payload = reply.read(length)
    except ConnectionResetError:
        return None
    return (head[:1], payload) if len(head) == frames.HEAD and len(payload) == length else None
