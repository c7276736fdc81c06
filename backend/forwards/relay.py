"""One listening port, and the connections that it relays."""

import asyncio
import socket
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from struct import pack

from ..commands.forwards import Forward
from ..model.base import now

_LOOPBACKS = ("127.0.0.1", "::1")
"""Many development servers listen on only one of the two."""
_CHUNK = 256 * 1024


class Relay:
    def __init__(self, listener: socket.socket, remote_port: int) -> None:
        self.local_port: int = listener.getsockname()[1]
        self.remote_port = remote_port
        self._listener = listener
        self._created_at = now()
        self._counts: dict[str, int] = dict.fromkeys(("connections", "failed", "bytes_sent", "bytes_received"), 0)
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
        self._open.add(task := asyncio.create_task(self._relay(reader, writer)))
        task.add_done_callback(self._open.discard)

    async def _relay(self, reader: StreamReader, writer: StreamWriter) -> None:
        writers = [writer]
        try:
            remote_reader, remote_writer = await self._connect()
            writers.append(remote_writer)
            async with asyncio.TaskGroup() as directions:
                directions.create_task(self._copy(reader, remote_writer, "bytes_sent"))
                directions.create_task(self._copy(remote_reader, writer, "bytes_received"))
            while writers:
                writers[-1].close()
                await writers[-1].wait_closed()
                writers.pop()
        except* OSError:
            pass
        finally:
            for broken in writers:
                _reset(broken)

    async def _connect(self) -> tuple[StreamReader, StreamWriter]:
        for host in _LOOPBACKS:
            with suppress(OSError):
                return await asyncio.open_connection(host, self.remote_port, limit=_CHUNK)
        self._counts["failed"] += 1
        raise ConnectionRefusedError

    async def _copy(self, reader: StreamReader, writer: StreamWriter, count: str) -> None:
        """Nothing is read while the other side is behind. The end of one direction leaves the other open."""
        while data := await reader.read(_CHUNK):
            self._counts[count] += len(data)
            writer.write(data)
            await writer.drain()
        writer.write_eof()


def _reset(writer: StreamWriter) -> None:
    """A plain close would pass a stream that was cut short for a whole one."""
    with suppress(OSError):
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, pack("ii", 1, 0))
    writer.transport.abort()
