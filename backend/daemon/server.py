"""The daemon: a host, served on the socket.

`POST /v1/<command path>` takes `{request, cwd, env, stream}`, each optional, and answers with NDJSON: any
events, then the envelope.
"""

import asyncio
import json
import logging
import os
import signal
import socket
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import AsyncExitStack
from typing import Any, cast

from ..adapter.base import Backend
from ..adapter.selectors import resolve
from ..caller import Caller
from ..commands import envelope
from ..commands.base import AnyCommand, build, in_domain
from ..commands.lifetime import ListenOnTcp
from ..commands.table import COMMANDS, URGENT_FEATURES
from ..commands.terminals import WatchTerminals
from ..commands.watch import FollowEvents
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..handlers.dispatch import load_handlers
from ..host import Host, open_host
from ..model.events import Event, OnEvents
from ..processes.family import adopt_orphans
from . import runtime_files, start
from .http import Exchange, serving
from .limits import allow_enough_files
from .peers import runs_for_agent
from .tcp import TcpListener

_EXPLAIN_SECONDS = 1
_LAST_WORD_SECONDS = 1.5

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
        self._env: Mapping[str, str] = {}

    async def serve(
        self, listener: socket.socket, env: Mapping[str, str], supervised: ListenOnTcp | None = None
    ) -> None:
        """`supervised` is given for `daemon run`."""
        adopt_orphans()
        allow_enough_files()
        for feature in URGENT_FEATURES:  # Later, the files may be those of another version.
            load_handlers(feature)
        self._env = env
        async with AsyncExitStack() as closing:
            try:
                self.host = host = await closing.enter_async_context(open_host(self.folders, env))
            except (ForedeckError, OSError) as error:  # Those who wait in the backlog are told why.
                self.host = ForedeckError.of(error)
                async with serving(listener, self._from_socket):
                    await asyncio.sleep(_EXPLAIN_SECONDS)
                raise
            lifetime = host.services.lifetime
            lifetime.tcp, lifetime.supervised = TcpListener(self.folders, self._from_tcp), supervised is not None
            closing.push_async_callback(lifetime.tcp.close)
            if supervised and supervised.bind:
                await lifetime.tcp.open(supervised.bind, supervised.token)
            lifetime.admit_residents()
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, lifetime.leaving.set)
            async with serving(listener, self._from_socket):
                logger.info("Daemon %s is serving", os.getpid())
                await lifetime.leaving.wait()
                runtime_files.remove(self.folders.socket)
                await lifetime.dismiss_residents()
                await asyncio.gather(host.services.sessions.stop_all(), host.services.terminals.close_all())
                await host.services.around.log.flush()
                self.closed.set()

    async def _from_socket(self, exchange: Exchange) -> None:
        if exchange.method == "POST" and (side_route := self._side_routes.get(exchange.path[0])):
            return await side_route(exchange)
        return await self._route(exchange, self._routes, exchange.client[1])

    async def _from_tcp(self, exchange: Exchange, peer: int | None) -> None:
        await self._route(exchange, {"v1": _call}, peer)

    async def _route(self, exchange: Exchange, routes: Mapping[str, Route], peer: int | None) -> None:
        if exchange.method != "POST" or not (route := routes.get(exchange.path[0])):
            return await exchange.refuse(404, ForedeckError(Code.UNKNOWN_COMMAND, "POST to /v1/<command path>."))
        try:
            body = _body(await exchange.body())
        except ForedeckError as error:
            return await exchange.refuse(400, error)
        terminals = self.host.services.around.children.terminal_pids if isinstance(self.host, Host) else ()
        is_agent = runs_for_agent(peer, os.getpid(), self.folders, terminals)
        caller = Caller(body.get("cwd", "/"), body.get("env", self._env), is_agent)
        if isinstance(self.host, ForedeckError):
            await exchange.begin(200)
            return await route(exchange, body, _ServedBackend(self, caller, outdated=False))
        lifetime = self.host.services.lifetime
        own = start.identity(self.folders, lifetime.build)
        outdated = exchange.headers.get(start.IDENTITY_HEADER, own) != own
        if outdated and lifetime.is_replaceable and not caller.is_agent:
            lifetime.leaving.set()
        if lifetime.leaving.is_set():
            return await exchange.refuse(start.GOING, start.not_running())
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
            message = "The running daemon is of another Foredeck build, or has other folders, and it is in use."
            raise ForedeckError(Code.DAEMON_OUTDATED, message, suggested_command="foredeck daemon restart --when-idle")
        handling = asyncio.create_task(host.handle(command, self.caller, on_events))
        closed = asyncio.create_task(self._daemon.closed.wait())
        try:
            await asyncio.wait((handling, closed), return_when=asyncio.FIRST_COMPLETED)
            if not handling.done():  # A turn that has just ended still gives its result. A follower never would.
                is_follower = isinstance(command, FollowEvents | WatchTerminals)
                await asyncio.wait([handling], timeout=0.1 if is_follower else _LAST_WORD_SECONDS)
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
        if command.spec.runs not in ("store", "anywhere"):
            raise ForedeckError(Code.LOCAL_ONLY, f"`{path}` runs in the caller, not in the daemon.")
        if unknown := body.keys() - {"request", "cwd", "env", "stream"}:  # Ignored, `session` would pick another.
            raise ForedeckError(Code.VALIDATION, f"Put {min(unknown)!r} inside `request`.", field="request")
        request = build(command, body.get("request", {}))
        selectors = await resolve(request, backend)
        result = await (backend.stream(request, send) if body.get("stream") else backend.call(request))
        reply = envelope.success(result, selectors)
    except ForedeckError as error:
        reply = envelope.failure(in_domain(path, error))
    await exchange.conclude(reply)


def _body(data: bytes | None) -> dict[str, Any]:
    try:
        body: Any = None if data is None else json.loads(data or b"{}")
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise ForedeckError(Code.VALIDATION, "The body must be a JSON object under 128 MiB.")
    body = cast("dict[str, Any]", body)
    cwd, env = body.get("cwd", "/"), body.get("env", {})
    if not (isinstance(cwd, str) and os.path.isabs(cwd) and "\0" not in cwd):
        raise ForedeckError(Code.VALIDATION, "cwd must be an absolute path.", field="cwd")
    if not (isinstance(env, dict) and all(isinstance(value, str) for value in cast("dict[str, Any]", env).values())):
        raise ForedeckError(Code.VALIDATION, "env must be an object of strings.", field="env")
    if not isinstance(body.get("request", {}), dict):
        raise ForedeckError(Code.VALIDATION, "request must be an object of the command's fields.", field="request")
    return body
