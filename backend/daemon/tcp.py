"""The opt-in listener on loopback TCP. Other users and web pages can reach it, so each request is vetted."""

import asyncio
import hmac
import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from ..errors import Code, ForedeckError
from ..files import write_atomically
from ..folders import Folders
from . import runtime_files
from .address import loopback, written
from .http import Exchange, serving
from .peers import tcp_peer


class TcpListener:
    def __init__(self, folders: Folders, route: Callable[[Exchange, int | None], Awaitable[None]]) -> None:
        """`route` is given each request that passes, with the process that sent it if that can be found."""
        self.address: str | None = None
        self._folders = folders
        self._route = route
        self._token = ""
        self._serving = AsyncExitStack()

    async def open(self, bind: str, token: str | None) -> None:
        """One that is open already keeps its port and its token, unless others are asked for."""
        host, port = loopback(bind)
        held = self.address and loopback(self.address)
        if not held or held[0] != host or port not in (0, held[1]):
            try:
                listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
            except OSError as error:
                message = f"Cannot listen on {bind}: {os.strerror(error.errno or 0)}."
                raise ForedeckError(Code.IO_FAILURE, message, field="tcp_bind") from None
            await self._serving.aclose()
            self.address = written(host, listener.getsockname()[1])
            await self._serving.enter_async_context(serving(self._serving.enter_context(listener), self._vet))
        self._token = token or self._token or secrets.token_urlsafe(32)
        write_atomically(self._folders.daemon_file(runtime_files.TOKEN), f"{self._token}\n".encode())
        runtime_files.write_state(self._folders, self.address)

    async def close(self) -> None:
        if self.address:
            self.address, self._token = None, ""
            await self._serving.aclose()
            runtime_files.remove(self._folders.daemon_file(runtime_files.TOKEN))
            runtime_files.write_state(self._folders, None)

    async def _vet(self, exchange: Exchange) -> None:
        if refusal := self._refusal(exchange):
            return await exchange.refuse(refusal[0], ForedeckError(Code.FORBIDDEN, refusal[1]))
        return await self._route(exchange, await asyncio.to_thread(tcp_peer, exchange.client, exchange.server))

    def _refusal(self, exchange: Exchange) -> tuple[int, str] | None:
        headers = exchange.headers
        if "origin" in headers:
            return 403, "Requests from web pages are refused."
        # A page whose own name has been pointed at 127.0.0.1 still sends that name.
        if headers.get("host", "").lower() not in (self.address, f"localhost:{exchange.server[1]}"):
            return 403, f"The Host header must be {self.address}."
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if not (
            self._token and scheme.lower() == "bearer" and hmac.compare_digest(token.encode(), self._token.encode())
        ):
            return 401, "Send the daemon's token as `Authorization: Bearer TOKEN`."
        # A form or a beacon cannot send this type.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return 415, "The Content-Type must be application/json."
        return None
