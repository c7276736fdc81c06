"""HTTP on the daemon's sockets, through uvicorn: requests that know their peer, and replies that stream."""

import asyncio
import json
import socket
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from ..commands import envelope
from ..errors import ForedeckError
from .peers import Address, unix_peer

MAX_REQUEST = 128 * 1024 * 1024


class Exchange:
    """One request and its reply."""

    def __init__(
        self, scope: dict[str, Any], receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
    ) -> None:
        self.method: str = scope["method"]
        self.path: list[str] = scope["path"].strip("/").split("/")
        self.headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        self.client: Address = scope["client"]
        """On a Unix socket, the port is the peer's pid."""
        self.server: Address = scope["server"]
        self._receive = receive
        self._send = send

    async def body(self) -> bytes | None:
        """None if it is too large, or was cut off."""
        parts = bytearray()
        while len(parts) <= MAX_REQUEST and (message := await self._receive())["type"] == "http.request":
            parts += message["body"]
            if not message["more_body"]:
                return bytes(parts)
        return None

    async def begin(self, status: int, content_type: str = "application/x-ndjson") -> None:
        await self._send(
            {"type": "http.response.start", "status": status, "headers": [(b"content-type", content_type.encode())]}
        )

    async def write(self, data: bytes) -> None:
        await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def refuse(self, status: int, error: ForedeckError) -> None:
        await self.begin(status)
        await self.conclude(envelope.failure(error))

    async def conclude(self, reply: envelope.Envelope) -> None:
        await self.write(json.dumps(reply).encode() + b"\n")

    async def end(self) -> None:
        await self._send({"type": "http.response.body"})

    async def while_connected(self, work: Coroutine[Any, Any, None]) -> None:
        """The work is cancelled if the client goes away."""
        working, gone = asyncio.create_task(work), asyncio.ensure_future(self._receive())
        try:
            await asyncio.wait((working, gone), return_when=asyncio.FIRST_COMPLETED)
        finally:
            gone.cancel()
            working.cancel()
            await asyncio.wait([working])
        if not working.cancelled():
            working.result()


class _Protocol(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        super().connection_made(transport)
        connection: socket.socket = transport.get_extra_info("socket")
        if connection.family == socket.AF_UNIX:
            self.client = ("pid", unix_peer(connection))


class _Server(uvicorn.Server):
    """uvicorn's own loop wakes ten times a second to see whether it should stop. This one is told."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.done = asyncio.Event()

    async def main_loop(self) -> None:
        await self.done.wait()

    @contextmanager
    def capture_signals(self) -> Generator[None]:
        yield


@asynccontextmanager
async def serving(listener: socket.socket, route: Callable[[Exchange], Awaitable[None]]) -> AsyncGenerator[None]:
    async def app(scope: Any, receive: Any, send: Any) -> None:
        exchange = Exchange(scope, receive, send)
        with suppress(asyncio.CancelledError):  # At shutdown, for a client that has stopped reading.
            await route(exchange)
            await exchange.end()

    config = uvicorn.Config(
        app,
        http=_Protocol,
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.done.set()
        await running
