"""Newline-delimited JSON over a child's pipes, for the SDK's `Connection`.

Updates bypass the SDK, whose typed path is slow and drops what it does not know. They go to `on_update` in wire order.
"""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, cast

from pydantic_core import from_json

from ..errors import Code, ForedeckError

MAX_LINE = 64 * 1024 * 1024
_READ = 256 * 1024
_TRICKLE, _TRICKLES_IN_A_STREAM = 16 * 1024, 3
_TEXT_KINDS = ("agent_message_chunk", "agent_thought_chunk")

Json = dict[str, Any]


class Transport:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        on_update: Callable[[Json], None],
        room: Callable[[bool], Awaitable[None]],
    ) -> None:
        self.failure: ForedeckError | None = None
        self._reader = reader
        self._writer = writer
        self._on_update = on_update
        self._room = room
        self._mid_text, self._last_read, self._trickles = False, 0, 0
        self._partial = bytearray()
        self._messages: deque[Json] = deque()

    async def send(self, message: Json) -> None:
        if self._writer.is_closing():
            raise ConnectionError("The agent's input is closed")
        # Not drained: an agent that has stopped reading must not hold up its own cancel.
        self._writer.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Json | None:
        await asyncio.sleep(0)  # Whoever awaits the last message acts on it before any update that followed it.
        while self._messages or await self._read():
            self._deliver_updates()
            if self._messages:
                return self._messages.popleft()
        return None

    async def close(self) -> None:
        """The pipes belong to the child."""

    async def _read(self) -> bool:
        await asyncio.sleep(0)  # A flood must not keep the loop from other sessions.
        self._trickles = self._trickles + 1 if self._mid_text and self._last_read < _TRICKLE else 0
        await self._room(self._trickles > _TRICKLES_IN_A_STREAM)
        data = await self._reader.read(_READ)
        self._mid_text, self._last_read = False, len(data)
        if not data and not self._partial:
            return False
        first, newline, rest = (data or b"\n").partition(b"\n")
        self._partial += first
        if len(self._partial) > MAX_LINE:
            message = f"The agent sent a message of more than {MAX_LINE >> 20} MiB, which is the limit."
            self.failure = ForedeckError(Code.MESSAGE_TOO_LARGE, message, limit=MAX_LINE)
            return False
        if newline:
            *lines, unfinished = rest.split(b"\n")
            self._messages.extend(filter(None, map(_parse, (bytes(self._partial), *lines))))
            self._partial = bytearray(unfinished)
        return True

    def _deliver_updates(self) -> None:
        """Hand over the updates at the front of the queue, with adjacent pieces of one text joined."""
        messages = self._messages
        while messages and messages[0].get("method") == "session/update" and "id" not in messages[0]:
            params = messages.popleft().get("params")
            if not isinstance(params, dict):
                continue
            params = cast("Json", params)
            if (text := _take_text(params)) is not None:
                params["update"]["content"]["text"] = text + self._more_text(params)
            self._mid_text = text is not None and not messages
            self._on_update(params)

    def _more_text(self, first: Json) -> str:
        """Take from the queue the chunks that go on from `first`. With its text out, a chunk says whose text it is."""
        pieces: list[str] = []
        while self._messages and self._messages[0].get("method") == "session/update":
            following: Any = self._messages[0].get("params")
            if (text := _take_text(following)) is None:
                break
            if following != first:
                following["update"]["content"]["text"] = text
                break
            pieces.append(text)
            self._messages.popleft()
        return "".join(pieces)


def _take_text(params: Any) -> str | None:
    """Remove and return the text of a plain, non-empty text chunk."""
    try:
        update = params["update"]
        text = update["content"]["text"]
        if text and type(text) is str and update["sessionUpdate"] in _TEXT_KINDS:
            return update["content"].pop("text")
    except (KeyError, TypeError):
        pass
    return None


def _parse(line: bytes) -> Json | None:
    """None for what is no JSON-RPC message: agents print log lines on stdout."""
    try:
        message: Any = from_json(line)
    except ValueError:
        try:  # JavaScript writes half a surrogate pair where it has cut a string, and such a message still counts.
            message = from_json(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            return None
    if type(message) is not dict:
        return None
    message = cast("Json", message)
    if "error" in message and not isinstance(message["error"], dict | None):
        message["error"] = {"message": str(message["error"])}
    return message if "method" in message or "result" in message or "error" in message else None
