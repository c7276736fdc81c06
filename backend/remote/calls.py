"""A command on a channel. It opens with the request; events or a file's bytes follow, and last comes the envelope."""

import json
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from ..commands import envelope
from ..commands.base import AnyCommand
from ..model.base import Model
from ..model.events import Event, OnEvents
from .channels import Channel

EVENTS, BYTES, MODE, CONNECTED, END = b"e", b"b", b"m", b"c", b"x"


class Garbled(Exception):
    """The other end sent what no Foredeck of this version would."""


class Purpose(Model):
    path: str
    request: dict[str, Any]
    stream: bool = False


def purpose(command: AnyCommand, *, stream: bool = False) -> bytes:
    request = command.model_dump(mode="json", exclude_unset=True)
    return json.dumps({"path": command.spec.path, "request": request, "stream": stream}).encode()


async def send_events(channel: Channel, events: list[Event]) -> None:
    await channel.write(EVENTS + _events().dump_json(events))


async def conclude(channel: Channel, reply: envelope.Envelope) -> None:
    await channel.write(END + json.dumps(reply).encode())


async def outcome(channel: Channel, command: AnyCommand, on_events: OnEvents | None = None) -> Any:
    async def hear(kind: bytes, body: bytes) -> None:
        if kind != EVENTS or not on_events:
            raise Garbled
        await on_events(_understood(lambda: _events().validate_json(body)))

    return await outcome_after(channel, command, hear)


async def outcome_after(channel: Channel, command: AnyCommand, hear: Callable[[bytes, bytes], Awaitable[None]]) -> Any:
    while not (message := await channel.read()).startswith(END):
        await hear(message[:1], message[1:])
    return _understood(lambda: envelope.unwrap(type(command), json.loads(message[1:])))


def _understood(read: Callable[[], Any]) -> Any:
    try:
        return read()
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Garbled from None


@cache
def _events() -> TypeAdapter[list[Event]]:
    return TypeAdapter(list[Event])
