"""Frames on ssh's standard streams. The launcher imports this, so it uses only the standard library."""

import os
import select
from _thread import allocate_lock
from typing import NamedTuple

from ..build import VERSION

RELEASE = f"{VERSION}/1"
"""Both ends must agree on the version and on this protocol. Where and when each was installed does not matter."""
BRIDGE = "__link"
"""The argument that makes `foredeck` the far end of a link."""

HOST = "FOREDECK_HOST"

HELLO, BEAT = b"H", b"B"
BEAT_SECONDS = 5
SILENT_BEATS = 4
"""A link that misses this many has dropped, whether or not TCP has noticed."""
SILENCE_SECONDS = SILENT_BEATS * BEAT_SECONDS
LARGEST_FRAME = 256 * 1024 * 1024

_MARK = b"\xf5\0fd"
"""Starts each frame. It cannot occur in UTF-8, so what a login script prints between frames is passed over."""
_HEAD = len(_MARK) + 9
_MOST_NOISE = 16 * 1024 * 1024


class Frame(NamedTuple):
    kind: bytes
    payload: bytes = b""
    channel: int = 0

    def packed(self) -> bytes:
        return b"".join((_MARK, self.kind, self.channel.to_bytes(4), len(self.payload).to_bytes(4), self.payload))


class Wire:
    """One end of a link. Any failure of it is a ConnectionError."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming, self.outgoing = incoming, outgoing
        self._unread = bytearray()
        self._noise = 0
        self._sending = allocate_lock()

    @property
    def is_sending(self) -> bool:
        return self._sending.locked()

    def send(self, kind: bytes, payload: bytes = b"") -> None:
        with self._sending:
            write_all(self.outgoing, Frame(kind, payload).packed())

    def receive(self, patience: float | None = None) -> Frame:
        while not (frame := self.next_frame()):
            if not select.select([self.incoming], [], [], patience)[0]:
                raise ConnectionAbortedError
            self.fill()
        return frame

    def fill(self) -> None:
        if not (data := os.read(self.incoming, 1 << 18)):
            raise ConnectionResetError
        self._unread += data

    def next_frame(self) -> Frame | None:
        """The next that has been read whole."""
        unread = self._unread
        start = unread.find(_MARK)
        noise = start if start >= 0 else max(len(unread) - len(_MARK), 0)
        del unread[:noise]
        self._noise += noise
        size = int.from_bytes(unread[_HEAD - 4 : _HEAD]) if start >= 0 else 0
        if size > LARGEST_FRAME or self._noise > _MOST_NOISE:
            raise ConnectionResetError
        if start < 0 or len(unread) < _HEAD + size:
            return None
        head, payload = bytes(unread[len(_MARK) : _HEAD]), bytes(unread[_HEAD : _HEAD + size])
        del unread[: _HEAD + size]
        self._noise = 0
        return Frame(head[:1], payload, int.from_bytes(head[1:5]))


def write_all(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(fd, view) :]
        except BlockingIOError:  # Node and ssh leave the pipes that they share non-blocking.
            select.select([], [fd], [])
