"""The far end of a link: it runs the near end's commands on a backend of this machine."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress

from ..adapter.base import Backend
from ..background import Background
from ..commands import envelope
from ..commands.base import AnyCommand, build
from ..commands.files import Download, Upload
from ..commands.forwards import CreateForward
from ..commands.history import ExportSession
from ..commands.table import COMMANDS
from ..commands.terminals import ResizeTerminal, SendInput
from ..errors import ForedeckError
from ..forwards.relay import join, reach
from ..model.base import Model
from . import calls, copying
from .channels import Channel, Switchboard
from .wire import Wire


class Server:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._background = Background()
        self._typing = defaultdict[str, asyncio.Lock](asyncio.Lock)

    async def serve(self, wire: Wire) -> None:
        """Until the link drops. What is under way then ends, as for any caller that hangs up."""
        await Switchboard(wire, self._accept).dropped.wait()
        await self._background.drain()

    def _accept(self, channel: Channel, purpose: bytes) -> None:
        self._background.start(self._answer(channel, calls.Purpose.model_validate_json(purpose)))

    async def _answer(self, channel: Channel, purpose: calls.Purpose) -> None:
        with channel, suppress(ConnectionError):
            try:
                command = build(COMMANDS[purpose.path], purpose.request)
                if isinstance(command, CreateForward):  # The near end listens, and asks this for each connection.
                    return await _relay(channel, command.remote_port)
                reply = envelope.success(await self._while_open(channel, command, purpose.stream))
            except Exception as error:
                reply = envelope.failure(ForedeckError.of(error))
            return await calls.conclude(channel, reply)
        return None

    async def _while_open(self, channel: Channel, command: AnyCommand, stream: bool) -> Model:
        working, closed = (
            asyncio.create_task(self._run(channel, command, stream)),
            asyncio.create_task(channel.wait_closed()),
        )
        await asyncio.wait((working, closed), return_when=asyncio.FIRST_COMPLETED)
        closed.cancel()
        if working.cancel():
            await asyncio.gather(working, return_exceptions=True)
            raise ConnectionResetError
        return working.result()

    async def _run(self, channel: Channel, command: AnyCommand, stream: bool) -> Model:
        backend = self._backend
        match command:
            case Upload():
                return await copying.take_upload(channel, command, backend)
            case Download():
                return await copying.give_download(channel, command, backend)
            case ExportSession(output=output) if output not in (None, "-"):
                return await copying.give_export(channel, command, backend)
            case SendInput() | ResizeTerminal():
                async with self._typing[command.terminal]:  # The near end does not wait between keys.
                    return await backend.call(command)
            case _ if stream:
                return await backend.stream(command, lambda events: calls.send_events(channel, events))
            case _:
                return await backend.call(command)


async def _relay(channel: Channel, port: int) -> None:
    end = await reach(port)
    with suppress(ConnectionError):  # The relay finds that too, and resets the connection.
        await channel.write(calls.CONNECTED)
    await join(channel, end, Counter())
