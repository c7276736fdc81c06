"""Sends a command line to the daemon, and plays back what comes of it.

It speaks HTTP/1.0 by hand: importing an HTTP library takes several times as long as a whole call does.
"""

import io
import json
import os
import socket
import time
from collections.abc import Iterator

from ...backend.daemon import start
from ...backend.folders import Folders
from . import frames, terminal
from .playback import Playback

_COMPLETION_SECONDS = 2


def relay(argv: list[str], folders: Folders, *, start_it: bool) -> int:
    call = Call(folders, argv=argv, terminal=terminal.facts())
    playback = Playback(call.tell)
    playback.end_on_sigterm()
    return playback.play(call.send(start_it=start_it))


def relay_if_running(argv: list[str], folders: Folders) -> int | None:
    """For completion, which starts no daemon, replaces none that is outdated, and does not wait long for one."""
    call = Call(folders, argv=argv, terminal=terminal.facts())
    if not (connection := start.connect(folders)):
        return None
    connection.settimeout(_COMPLETION_SECONDS)
    try:
        reply = _post(connection, frames.CALL_ROUTE, call.body)
        return Playback(call.tell).play(call.frames_of(reply)) if reply else None
    except TimeoutError:
        return None


class Call:
    def __init__(self, folders: Folders, **body: object) -> None:
        self._id = os.urandom(12).hex()
        self._folders = folders
        self.body = json.dumps({**body, "id": self._id, "cwd": os.getcwd(), "env": dict(os.environ)}).encode()

    def send(self, *, start_it: bool) -> Iterator[tuple[bytes, bytes]]:
        folders = self._folders
        for attempt in range(start.ATTEMPTS):
            if connection := start.connect(folders):
                identity = f"{start.IDENTITY_HEADER}: {start.identity(folders)}\r\n"
                if reply := _post(connection, frames.CALL_ROUTE, self.body, identity):
                    return self.frames_of(reply)
            elif not start_it:
                raise start.not_running()
            time.sleep(0.05 * attempt)
            start.ensure(folders, os.environ)
        raise start.lost(folders)

    def frames_of(self, reply: io.BufferedReader) -> Iterator[tuple[bytes, bytes]]:
        """Leaving this hangs up, which cancels a `run` and leaves a session's turn to go on."""
        with reply:
            yield from frames.read_all(reply)
        raise start.lost(self._folders)

    def tell(self, kind: str, body: bytes) -> None:
        if connection := start.connect(self._folders):
            _post(connection, f"{frames.ANSWER_ROUTE}/{self._id}/{kind}", body)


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
