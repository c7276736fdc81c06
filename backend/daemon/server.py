"""The daemon: a host, served on the socket.

`POST /v1/<command path>` takes `{request, cwd, env}` and answers with NDJSON: any events, then the envelope.
"""

import asyncio
import json
import logging
import os
import signal
import socket
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import AsyncExitStack
from typing import Any

from ..adapter.base import Backend
from ..caller import Caller
from ..commands import envelope
from ..commands.base import AnyCommand, build
from ..commands.table import COMMANDS
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..host import Host, open_host
from ..model.events import Event, OnEvents
from ..processes.family import adopt_orphans, descends_from
from . import start
from .http import Exchange, serving

_EXPLAIN_SECONDS = 1

Route = Callable[[Exchange, dict[str, Any], Backend], Coroutine[Any, Any, None]]
"""Serves a request, given its body and a backend that acts as its caller."""

logger = logging.getLogger(__name__)


class Daemon:
    def __init__(
        self,
        folders: Folders,
        routes: Mapping[str, Route],
        side_routes: Mapping[str, Callable[[Exchange], Awaitable[None]]],
    ) -> None:
        """`side_routes` belong to a call that is under way, so they are served even while the daemon leaves."""
        self.folders = folders
        self.host: Host | ForedeckError = start.not_running()
        self.closed = asyncio.Event()
        self._routes = {"v1": _call, **routes}
        self._side_routes = side_routes

    async def serve(self, listener: socket.socket, env: Mapping[str, str]) -> None:
        adopt_orphans()
        async with AsyncExitStack() as closing:
            try:
                self.host = host = await closing.enter_async_context(open_host(self.folders, env))
            except (ForedeckError, OSError) as error:  # Those who wait in the backlog are told why.
                self.host = ForedeckError.of(error)
                async with serving(listener, self._route):
                    await asyncio.sleep(_EXPLAIN_SECONDS)
                raise
            leaving = host.services.lifetime.leaving
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, leaving.set)
            async with serving(listener, self._route):
                logger.info("Daemon %s is serving", os.getpid())
                await leaving.wait()
                os.unlink(self.folders.socket)
                await host.services.sessions.stop_all()
                await host.services.around.log.flush()
                self.closed.set()

    async def _route(self, exchange: Exchange) -> None:
        if exchange.method == "POST" and (side_route := self._side_routes.get(exchange.path[0])):
            return await side_route(exchange)
        if exchange.method != "POST" or not (route := self._routes.get(exchange.path[0])):
            return await _refuse(exchange, 404, ForedeckError(Code.UNKNOWN_COMMAND, "POST to /v1/<command path>."))
        try:
            body: dict[str, Any] = json.loads(await exchange.body() or b"")
            caller = Caller(
                body.get("cwd", "/"), dict(body.get("env", {})), descends_from(exchange.peer_pid, os.getpid())
            )
        except (ValueError, TypeError, AttributeError):
            return await _refuse(
                exchange, 400, ForedeckError(Code.VALIDATION, "The body must be a JSON object under 128 MiB.")
            )
        if isinstance(self.host, ForedeckError):
            await exchange.begin(200)
            return await route(exchange, body, _ServedBackend(self, caller, outdated=False))
        lifetime = self.host.services.lifetime
        own = start.identity(self.folders, lifetime.build)
        outdated = exchange.headers.get(start.IDENTITY_HEADER, own) != own
        if outdated and lifetime.is_replaceable and not caller.is_agent:
            lifetime.leaving.set()
        if lifetime.leaving.is_set():
            return await exchange.begin(start.GOING)
        with lifetime.in_use():
            await exchange.begin(200)  # Before any work, so that a client with no reply knows that nothing was done.
            return await exchange.while_connected(route(exchange, body, _ServedBackend(self, caller, outdated)))


class _ServedBackend(Backend):
    def __init__(self, daemon: Daemon, caller: Caller, outdated: bool) -> None:
        super().__init__(daemon.folders, caller)
        self._daemon = daemon
        self._outdated = outdated

    async def _at_store(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        if isinstance(host := self._daemon.host, ForedeckError):
            raise host
        if self._outdated and not command.spec.urgent:
            message = "The running daemon is of another Foredeck build, or has other folders, and it is busy."
            raise ForedeckError(Code.DAEMON_OUTDATED, message, suggested_command="foredeck daemon restart --when-idle")
        handling, closed = (
            asyncio.create_task(host.handle(command, self.caller, on_events)),
            asyncio.create_task(self._daemon.closed.wait()),
        )
        try:
            await asyncio.wait((handling, closed), return_when=asyncio.FIRST_COMPLETED)
            if not handling.done():
                await asyncio.wait(
                    [handling], timeout=0.1
                )  # A turn that has just been cancelled still gives its result.
            if not handling.done():
                raise ForedeckError(Code.DAEMON_UNAVAILABLE, "The daemon was stopped.", stopped=True)
            return handling.result()
        finally:
            handling.cancel()
            closed.cancel()


async def _call(exchange: Exchange, body: dict[str, Any], backend: Backend) -> None:
    async def send(events: list[Event]) -> None:
        await exchange.write("".join(event.model_dump_json() + "\n" for event in events).encode())

    path = " ".join(exchange.path[1:])
    try:
        if not (command := COMMANDS.get(path)):
            raise ForedeckError(Code.UNKNOWN_COMMAND, f"There is no command `{path}`.")
        if command.spec.runs != "store":
            raise ForedeckError(Code.LOCAL_ONLY, f"`{path}` runs in the caller, not in the daemon.")
        request = build(command, body.get("request", {}))
        reply = envelope.success(await (backend.stream(request, send) if body.get("stream") else backend.call(request)))
    except ForedeckError as error:
        reply = envelope.failure(error)
    await exchange.write(json.dumps(reply).encode() + b"\n")


async def _refuse(exchange: Exchange, status: int, error: ForedeckError) -> None:
    await exchange.begin(status)
    await exchange.write(json.dumps(envelope.failure(error)).encode() + b"\n")
