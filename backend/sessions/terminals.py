"""Commands that an agent has Foredeck run, through `terminal/*`."""

import asyncio
import codecs
import signal
from collections.abc import Callable, Mapping, Sequence

from ..acp.connection import NOT_FOUND, Refusal
from ..acp.transport import Json
from ..processes.children import Child
from .surroundings import Surroundings

_MOST_KEPT = 8 * 1024 * 1024
_LAST_OUTPUT_SECONDS = 0.2

UNATTENDED = {
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "EDITOR": "false",
    "VISUAL": "false",
    "GIT_EDITOR": "false",
    "GIT_TERMINAL_PROMPT": "0",
}
"""No one is there to page or to edit."""


class Terminal:
    def __init__(self, child: Child, limit: int | None, around: Surroundings) -> None:
        self.child = child
        self.listener: Callable[[str], None] | None = None
        self._limit = _MOST_KEPT if limit is None else min(limit, _MOST_KEPT)
        self._kept = bytearray()
        self._truncated = False
        self._reader = around.background.start(self._read(around))

    def output(self) -> Json:
        status = {} if self.child.returncode is None or not self._reader.done() else {"exitStatus": self._status()}
        return {"output": self.text(), "truncated": self._truncated, **status}

    def text(self) -> str:
        kept = bytes(self._kept)
        return (kept.lstrip(bytes(range(0x80, 0xC0))) if self._truncated else kept).decode(errors="replace")

    async def wait(self) -> Json:
        await asyncio.wait([self._reader])
        return self._status()

    def _status(self) -> Json:
        code = self.child.returncode or 0
        if code >= 0:
            return {"exitCode": code}
        return {"signal": signal.Signals(-code).name if -code in set(signal.Signals) else str(-code)}

    async def _read(self, around: Surroundings) -> None:
        """Done once the command has exited and its output is in. What it left in the background is still read."""
        pump = around.background.start(self._pump(around))
        await self.child.exited.wait()
        await asyncio.wait([pump], timeout=_LAST_OUTPUT_SECONDS)

    async def _pump(self, around: Surroundings) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        while data := await self.child.stdout.read(1 << 18):
            self._kept += data
            if (excess := len(self._kept) - self._limit) > 0:
                self._truncated = True
                del self._kept[:excess]
            text = decoder.decode(data)
            if self.listener:
                self.listener(text)
            await around.log.room()


class Terminals:
    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._open: dict[str, Terminal] = {}

    @property
    def any_running(self) -> bool:
        return any(terminal.child.returncode is None for terminal in self._open.values())

    async def create(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], limit: int | None) -> str:
        child = await self._around.children.spawn(argv, cwd, {**env, **UNATTENDED}, converse=False)
        self._open[terminal_id := f"terminal-{child.pid}"] = Terminal(child, limit, self._around)
        return terminal_id

    def get(self, terminal_id: str) -> Terminal:
        if not (terminal := self._open.get(terminal_id)):
            raise Refusal(NOT_FOUND, f"There is no terminal {terminal_id}")
        return terminal

    def show(self, terminal_id: str, listener: Callable[[str], None]) -> None:
        """Send a terminal's output, past and future, to a tool call. Agents also name terminals that are not ours."""
        if (terminal := self._open.get(terminal_id)) and not terminal.listener:
            terminal.listener = listener
            listener(terminal.text())

    async def release(self, terminal_id: str) -> None:
        await self.get(terminal_id).child.stop()
        self._open.pop(terminal_id, None)

    async def kill_running(self) -> None:
        """Their ids stay valid, so that the agent can still ask how they ended."""
        await asyncio.gather(*(terminal.child.stop() for terminal in self._open.values()))

    async def release_all(self) -> None:
        await self.kill_running()
        self._open.clear()
