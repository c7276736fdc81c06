"""Calls to the daemon, through httpx."""

import asyncio
import json
import sys
from functools import cache
from typing import Any, Self

# httpx imports its own command line, and with it click, Rich and Pygments, if they are installed: 0.15 s for nothing.
sys.modules.setdefault("httpx._main", None)  # pyright: ignore[reportArgumentType]

import httpx
from pydantic import TypeAdapter

from ..caller import Caller
from ..commands import envelope
from ..commands.base import AnyCommand
from ..folders import Folders
from ..model.events import Event, OnEvents
from . import start


class DaemonClient:
    def __init__(self, folders: Folders, caller: Caller, *, replace_outdated: bool = True) -> None:
        self._folders = folders
        self._caller = caller
        self._replace_outdated = replace_outdated
        # No connection is kept: one that the daemon has closed could not be told from a daemon that died mid-call.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        transport = httpx.AsyncHTTPTransport(uds=folders.socket, verify=False, limits=limits)
        self._http = httpx.AsyncClient(transport=transport, base_url="http://foredeck", timeout=None, trust_env=False)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def send(self, command: AnyCommand, on_events: OnEvents | None, *, start_it: bool) -> Any:
        request = command.model_dump(mode="json", exclude_unset=True)
        body = {"request": request, "cwd": self._caller.cwd, "env": dict(self._caller.env), "stream": bool(on_events)}
        url = "/v1/" + command.spec.path.replace(" ", "/")
        headers = {start.IDENTITY_HEADER: start.identity(self._folders)} if self._replace_outdated else {}
        for attempt in range(start.ATTEMPTS):
            accepted = False
            try:
                async with self._http.stream("POST", url, content=json.dumps(body), headers=headers) as response:
                    if accepted := response.status_code != start.GOING:
                        return envelope.unwrap(type(command), await self._read(response, on_events))
            except httpx.TransportError:
                if accepted:
                    break
            if not start_it:
                raise start.not_running()
            await asyncio.sleep(0.05 * attempt)
            await asyncio.to_thread(start.ensure, self._folders, self._caller.env)
        raise start.lost(self._folders)

    async def _read(self, response: httpx.Response, on_events: OnEvents | None) -> envelope.Envelope:
        """Lines are split here: httpx would also split at the line separators that Unicode has."""
        unfinished = bytearray()
        async for chunk in response.aiter_raw():
            ended, newline, rest = chunk.rpartition(b"\n")
            if not newline:
                unfinished += rest
                continue
            lines, unfinished = bytes(unfinished + ended).split(b"\n"), bytearray(rest)
            last = lines.pop() if lines[-1].startswith(b'{"success"') else None
            if lines and on_events:
                await on_events([_events().validate_json(line) for line in lines])
            if last:
                return json.loads(last)
        raise start.lost(self._folders)


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
