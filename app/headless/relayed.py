"""Runs a launcher's command line in the daemon, with the launcher's streams at the far end of the socket."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...backend.adapter.base import Backend
from ...backend.commands import envelope
from ...backend.daemon.http import Exchange
from ...backend.errors import Code, ForedeckError
from ...backend.remote.login import Logins
from ..launcher import frames
from ..launcher.argv import COMPLETE
from .completion import complete
from .console import Console
from .execute import execute


class _RelayedConsole(Console):
    def __init__(self, exchange: Exchange, env: Mapping[str, str], terminal: Mapping[str, int]) -> None:
        super().__init__(env, **terminal)
        self.answers = asyncio.Queue[bytes]()
        self._exchange = exchange
        self._held: list[bytes] | None = None

    def hold(self) -> None:
        self._held = self._held or []

    async def release(self, bookmark: str | None, kind: bytes = frames.GROUP) -> None:
        if bookmark:
            await self.send(frames.BOOKMARK, bookmark)
        held, self._held = self._held, None
        if held:
            await self._exchange.write(frames.frame(kind, b"".join(held)))

    async def out(self, text: str) -> None:
        await self.send(frames.STDOUT, text)

    async def err(self, text: str) -> None:
        await self.send(frames.STDERR, text)

    async def read_stdin(self, patience: float | None = None) -> bytes:
        await self.send(frames.WANT_STDIN, str(patience or ""))
        return await self.answers.get()

    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int:
        await self.send(frames.RUN_ON_TERMINAL, json.dumps({"argv": argv, "env": env}))
        return int(await self.answers.get())

    async def send(self, kind: bytes, text: str) -> None:
        frame = frames.frame(kind, text.encode(errors="replace"))
        if self._held is None:
            await self._exchange.write(frame)
        else:
            self._held.append(frame)


class Relays:
    def __init__(self) -> None:
        self._consoles: dict[str, _RelayedConsole] = {}
        self._logins = Logins()

    async def call(self, exchange: Exchange, body: dict[str, Any], backend: Backend) -> None:
        if not body.keys() >= {"id", "argv", "terminal"}:
            await exchange.conclude(envelope.failure(ForedeckError(Code.VALIDATION, "POST to /v1/ instead.")))
            return
        console = _RelayedConsole(exchange, body.get("display", backend.caller.env), body["terminal"])
        self._consoles[body["id"]] = console
        try:
            if body.get("linked"):
                console.takes_bookmarks, console.bookmark = True, body.get("bookmark")
                backend.caller = replace(backend.caller, env=await self._logins.added_to(backend.caller.env))
            if body["argv"][:1] == [COMPLETE]:
                await console.out(await complete(body["argv"], backend, live=True))
                await console.send(frames.EXIT, "0")
            else:
                await console.send(frames.EXIT, str(await execute(body["argv"], console, backend)))
                await console.release(None, frames.LAST_GROUP)
        finally:
            del self._consoles[body["id"]]

    async def answer(self, exchange: Exchange) -> None:
        """Only the launcher knows its call's id."""
        console, body = self._consoles.get("/".join(exchange.path[1:-1])), await exchange.body()
        if console and exchange.path[-1] == frames.INTERRUPT:
            console.interrupted.set()
        elif console and body is not None:
            console.answers.put_nowait(body)
        await exchange.begin(200 if console else 404)
