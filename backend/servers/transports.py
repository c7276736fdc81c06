"""The ways to reach a server, for the SDK's client. Each notes what it saw, to say why a connection failed."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from ..background import happens
from ..model.library import McpServer
from ..network import client_options
from ..processes.children import Child, Children

MAX_BYTES = 16 << 20
"""For all that a server sends in one test."""

_CHUNK = 1 << 16
_STDERR_KEPT = 1 << 16
_LEAVING_SECONDS = 1


@dataclass
class Seen:
    received: int = 0
    status: int | None = None
    """Of the last HTTP answer that was no success."""
    exit_code: int | None = None
    stderr: bytes = b""
    junk_lines: int = 0

    @property
    def is_too_much(self) -> bool:
        return self.received > MAX_BYTES


@asynccontextmanager
async def over_stdio(
    server: McpServer, children: Children, cwd: str, env: Mapping[str, str], seen: Seen
) -> AsyncGenerator[Any]:
    """The SDK's own transport would leave behind what the server detaches, or all of it if Foredeck were killed."""
    folder = os.path.join(cwd, str(server.extra.get("cwd", "")))
    spawn = children.spawn([server.command, *server.args], folder, {**env, **server.env}, converse=True)
    spawning = asyncio.ensure_future(spawn)
    try:
        child = await asyncio.shield(spawning)
    except asyncio.CancelledError:  # It may have started others already.
        with anyio.CancelScope(shield=True), suppress(OSError):
            await (await spawning).stop()
        raise
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](0)
    outgoing, to_server = anyio.create_memory_object_stream[SessionMessage](0)

    async def read() -> None:
        with to_client, suppress(anyio.BrokenResourceError):
            async for line in _lines(child, seen):
                try:
                    await to_client.send(SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False)))
                except ValueError:
                    seen.junk_lines += bool(line.strip())
            if not seen.is_too_much and await happens(child.exited, _LEAVING_SECONDS):
                seen.exit_code = child.returncode

    async def write() -> None:
        assert child.stdin
        with to_server:
            async for sent in to_server:
                child.stdin.write(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    async def keep_stderr() -> None:
        assert child.stderr
        while chunk := await child.stderr.read(_CHUNK):
            kept = seen.stderr + chunk
            # Whole lines only: the end of a secret would not be recognised.
            seen.stderr = kept if len(kept) <= _STDERR_KEPT else kept[-_STDERR_KEPT:].partition(b"\n")[2]

    pumps = [asyncio.create_task(pump()) for pump in (read, write, keep_stderr)]
    try:
        with incoming, outgoing:
            yield incoming, outgoing
    finally:
        try:
            with anyio.CancelScope(shield=True):
                await child.stop(_LEAVING_SECONDS)
        finally:
            for pump in pumps:
                pump.cancel()


async def _lines(child: Child, seen: Seen) -> AsyncIterator[bytes]:
    pending: list[bytes] = []
    while (chunk := await child.stdout.read(_CHUNK)) and not seen.is_too_much:
        seen.received += len(chunk)
        pending.append(chunk)
        if b"\n" in chunk:
            *lines, rest = b"".join(pending).split(b"\n")
            pending = [rest]
            seen.junk_lines += any(line.strip()[:1] not in b"{" for line in lines)
            for line in lines:
                if line.lstrip().startswith(b"{"):
                    yield line
        await asyncio.sleep(0)  # A full pipe never makes the read wait.


@asynccontextmanager
async def over_http(server: McpServer, env: Mapping[str, str], seen: Seen) -> AsyncGenerator[Any]:
    """The SDK follows a redirect only within the server's own origin."""

    async def watch(response: httpx2.Response) -> None:
        is_needed = response.request.method == "POST" or server.transport == "sse"
        if is_needed:
            seen.status = None if response.is_success else response.status_code
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Counted(response.stream, seen)

    def connect() -> httpx2.AsyncClient:
        headers = {"Accept-Encoding": "identity", **server.headers}
        hooks = {"response": [watch]}
        return httpx2.AsyncClient(headers=headers, timeout=None, event_hooks=hooks, **client_options(server.url, env))

    client = await asyncio.to_thread(connect)
    if server.transport == "sse":

        def made(headers: object = None, timeout: object = None, auth: object = None) -> httpx2.AsyncClient:
            return client

        async with sse_client(server.url, httpx_client_factory=made, max_sse_event_size=None) as streams:
            yield streams
    else:
        async with client, streamable_http_client(server.url, http_client=client, max_sse_event_size=None) as streams:
            yield streams


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, seen: Seen) -> None:
        self._stream = stream
        self._seen = seen

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._seen.received += len(chunk)
            if self._seen.is_too_much:
                raise httpx2.ReadError("Too much")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
