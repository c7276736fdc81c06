"""Ports of this machine that lead to another's. Each is held by the process whose link it uses.

Beside each is a Unix socket, on which any other process can list or delete it.
"""

import asyncio
import os
from contextlib import suppress
from functools import partial
from glob import escape, glob

from ..commands.forwards import Forward
from ..folders import Folders, make_private
from ..forwards.registry import listen, not_found
from ..forwards.relay import Reach, Relay
from ..pulse import Pulse

_SHOW, _DELETE = "show", "delete"
_ANSWER_SECONDS = 2


class HeldForwards:
    def __init__(self, folders: Folders, host: str, reach: Reach) -> None:
        self._folder = os.path.dirname(folders.socket)
        self._host = host
        self._reach = reach
        self._held: dict[int, tuple[Relay, asyncio.Server]] = {}
        self._changed = Pulse()

    async def create(self, local_port: int, remote_port: int) -> Forward:
        relay = Relay(listen(local_port), remote_port, self._reach)
        make_private(self._folder)
        control = await asyncio.start_unix_server(partial(self._answer, relay), self._socket(relay.local_port))
        self._held[relay.local_port] = relay, control
        await relay.start()
        return relay.record

    async def all(self) -> list[Forward]:
        found = await asyncio.gather(*(self._ask(path, _SHOW) for path in glob(escape(self._socket("")) + "*")))
        return sorted(filter(None, found), key=lambda forward: forward.created_at)

    async def delete(self, port: int) -> Forward:
        if not (forward := await self._ask(self._socket(port), _DELETE)):
            raise not_found(port)
        return forward

    async def wait_until_none(self) -> None:
        while self._held:
            await self._changed.wait()

    async def close(self) -> None:
        for relay, _ in list(self._held.values()):
            await self._end(relay)

    def _socket(self, port: int | str) -> str:
        return os.path.join(self._folder, f"port-{port}")

    async def _ask(self, path: str, verb: str) -> Forward | None:
        """None if its process has gone or is suspended, or if it leads to another host."""
        with suppress(OSError, ValueError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                reader, writer = await asyncio.open_unix_connection(path)
                try:
                    writer.write(f"{verb} {self._host}\n".encode())
                    return Forward.model_validate_json(await reader.read())
                finally:
                    writer.close()
        return None

    async def _answer(self, relay: Relay, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError):
            verb, host = (await reader.readline()).decode().split()
            if host == self._host:
                if verb == _DELETE:
                    await self._end(relay)
                writer.write(relay.record.model_dump_json().encode())
        writer.close()

    async def _end(self, relay: Relay) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._socket(relay.local_port))
        await relay.close()
        if held := self._held.pop(relay.local_port, None):
            held[1].close()
            self._changed.notify()
