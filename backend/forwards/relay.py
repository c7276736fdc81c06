"""One listening port, and the connections that it relays."""

import asyncio
import socket
from asyncio import StreamReader, StreamWriter
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from struct import pack
from typing import Protocol

from ..commands.forwards import Forward
from ..model.base import now

_LOOPBACKS = ("127.0.0.1", "::1")
"""Many development servers listen on only one of the two."""
_CHUNK = 256 * 1024


class End(Protocol):
    """One side of a connection that is relayed."""

    async def read(self) -> bytes: ...
    async def write(self, data: bytes) -> None: ...
    async def write_eof(self) -> None: ...
    async def close(self) -> None: ...
    def reset(self) -> None: ...


Reach = Callable[[int], Awaitable[End]]
"""Connects to a port, or raises an OSError."""


class _SocketEnd:
    def __init__(self, reader: StreamReader, writer: StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def read(self) -> bytes:
        return await self._reader.read(_CHUNK)

    async def write(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()

    async def write_eof(self) -> None:
        self._writer.write_eof()

    async def close(self) -> None:
        self._writer.close()
        await self._writer.wait_closed()

    def reset(self) -> None:
        """A plain close would pass a stream that was cut short for a whole one."""
        with suppress(OSError):
            self._writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, pack("ii", 1, 0))
        self._writer.transport.abort()


async def reach(port: int) -> End:
    for host in _LOOPBACKS:
        with suppress(OSError):
            return _SocketEnd(*await asyncio.open_connection(host, port, limit=_CHUNK))
    raise ConnectionRefusedError


async def join(near: End, far: End, counts: Counter[str]) -> None:
    """Nothing is read while the other side is behind. The end of one direction leaves the other open."""

    async def copy(source: End, target: End, count: str) -> None:
        while data := await source.read():
            counts[count] += len(data)
            await target.write(data)
        await target.write_eof()

    ends = [near, far]
    try:
        async with asyncio.TaskGroup() as directions:
            directions.create_task(copy(near, far, "bytes_sent"))
            directions.create_task(copy(far, near, "bytes_received"))
        while ends:
            await ends[-1].close()
            ends.pop()
    except* OSError:
        pass
    finally:
        for broken in ends:
            broken.reset()


class Relay:
    def __init__(self, listener: socket.socket, remote_port: int, reach: Reach = reach) -> None:
        self.local_port: int = listener.getsockname()[1]
        self.remote_port = remote_port
        self._listener = listener
        self._created_at = now()
        self._reach = reach
        self._counts = Counter(connections=0, failed=0, bytes_sent=0, bytes_received=0)
        self._open: set[asyncio.Task[None]] = set()
        self._server: asyncio.Server | None = None

    @property
    def record(self) -> Forward:
        return Forward(
            id=str(self.local_port),
            local_port=self.local_port,
            remote_port=self.remote_port,
            created_at=self._created_at,
            open=len(self._open),
            **self._counts,
        )

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._accept, sock=self._listener, limit=_CHUNK)

    async def close(self) -> None:
        (self._server or self._listener).close()
        for connection in self._open:
            connection.cancel()
        await asyncio.gather(*self._open, return_exceptions=True)

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        self._counts["connections"] += 1
        self._open.add(task := asyncio.create_task(self._relay(_SocketEnd(reader, writer))))
        task.add_done_callback(self._open.discard)

    async def _relay(self, near: End) -> None:
        far = None
        try:
            far = await self._reach(self.remote_port)
        except OSError:
            self._counts["failed"] += 1
        finally:
            if not far:
                near.reset()
        if far:
            await join(near, far, self._counts)
