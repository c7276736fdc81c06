"""Many conversations at once on one link. Each has a window of its own, so a slow one holds up no other."""

import asyncio
import os
from collections import deque
from collections.abc import Callable
from itertools import count

from ..pulse import Pulse
from .wire import BEAT, BEAT_SECONDS, SILENT_BEATS, Frame, Wire

CHUNK = 64 * 1024
_WINDOW = 512 * 1024
"""Bytes that are sent and not yet read. It bounds memory, and what a key can be queued behind."""
_OPEN, _DATA, _READ, _CLOSE = b"O", b"D", b"R", b"C"


class Channel:
    """Messages both ways. An empty one ends its direction; a close or a dropped link is a ConnectionError."""

    def __init__(self, board: "Switchboard", number: int) -> None:
        self.is_closed = False
        self._board = board
        self._number = number
        self._unread = deque[bytes]()
        self._waiting = self._unreported = self._in_flight = 0
        self._changed = Pulse()

    def __enter__(self) -> "Channel":
        return self

    def __exit__(self, *_: object) -> None:
        self.reset()

    async def read(self) -> bytes:
        while not self._unread:
            self._require_open()
            await self._changed.wait()
        self._unreported += _weight(message := self._unread.popleft())
        if self._unreported >= _WINDOW // 4:
            self._board.send(Frame(_READ, self._unreported.to_bytes(4), self._number))
            self._waiting, self._unreported = self._waiting - self._unreported, 0
        return message

    async def write(self, data: bytes) -> None:
        while self._in_flight >= _WINDOW and not self.is_closed:
            await self._changed.wait()
        self._require_open()
        self._in_flight += _weight(data)
        self._board.send(Frame(_DATA, data, self._number))

    async def write_eof(self) -> None:
        await self.write(b"")

    async def close(self) -> None:
        self.reset()

    def reset(self) -> None:
        """What has been written is still read at the other end."""
        if not self.is_closed:
            self._board.send(Frame(_CLOSE, b"", self._number))
            self.hear(Frame(_CLOSE))

    async def wait_closed(self) -> None:
        while not self.is_closed:
            await self._changed.wait()

    def hear(self, frame: Frame) -> None:
        if frame.kind == _DATA:
            if self._waiting >= _WINDOW:
                raise ConnectionResetError
            self._unread.append(frame.payload)
            self._waiting += _weight(frame.payload)
        elif frame.kind == _READ:
            self._in_flight -= int.from_bytes(frame.payload[:4])
        elif frame.kind == _CLOSE:
            self.is_closed = True
            del self._board.channels[self._number]
        self._changed.notify()

    def _require_open(self) -> None:
        if self.is_closed:
            raise ConnectionResetError


class Switchboard:
    """Only the near end opens channels. The far end is the one that is given `serve`."""

    def __init__(self, wire: Wire, serve: Callable[[Channel, bytes], None] | None = None) -> None:
        self.channels: dict[int, Channel] = {}
        self.dropped = asyncio.Event()
        self.went_silent = False
        self._wire = wire
        self._serve = serve
        self._numbers = count(1)
        self._unsent = bytearray()
        self._missed_beats = 0
        self._loop = asyncio.get_running_loop()
        os.set_blocking(wire.outgoing, False)
        self._loop.add_reader(wire.incoming, self._read)
        self._timer = self._loop.call_later(BEAT_SECONDS, self._tick)
        self._loop.call_soon(self._read, False)  # What came with the greeting.

    def open(self, purpose: bytes) -> Channel:
        number = next(self._numbers)
        channel = self.channels[number] = Channel(self, number)
        self.send(Frame(_OPEN, purpose, number))
        if self.dropped.is_set():
            channel.reset()
        return channel

    def send(self, frame: Frame) -> None:
        if not self.dropped.is_set():
            was_idle = not self._unsent
            self._unsent += frame.packed()
            if was_idle:
                self._write()

    def drop(self) -> None:
        if not self.dropped.is_set():
            self.dropped.set()
            self._timer.cancel()
            self._loop.remove_reader(self._wire.incoming)
            self._loop.remove_writer(self._wire.outgoing)
            for channel in list(self.channels.values()):
                channel.reset()

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._wire.outgoing, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._loop.call_soon(self.drop)
        if self._unsent:
            self._loop.add_writer(self._wire.outgoing, self._write)
        else:
            self._loop.remove_writer(self._wire.outgoing)

    def _read(self, is_readable: bool = True) -> None:
        self._missed_beats = 0
        try:
            if is_readable:
                self._wire.fill()
            while frame := self._wire.next_frame():
                if channel := self.channels.get(frame.channel):
                    channel.hear(frame)
                elif frame.kind == _OPEN and self._serve:
                    self.channels[frame.channel] = Channel(self, frame.channel)
                    self._serve(self.channels[frame.channel], frame.payload)
        except BlockingIOError:
            pass
        except OSError:
            self.drop()

    def _tick(self) -> None:
        """Ticks are counted, and not seconds: a window that was suspended has missed nothing."""
        self._timer = self._loop.call_later(BEAT_SECONDS, self._tick)
        self._missed_beats += 1
        if self._serve:
            self.send(Frame(BEAT))
        elif self._missed_beats > SILENT_BEATS:
            self.went_silent = True
            self.drop()


def _weight(message: bytes) -> int:
    return len(message) + 64
