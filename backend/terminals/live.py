"""One terminal: a program, its pseudo-terminal and its emulator."""

import asyncio
from collections.abc import Callable, Sequence

from ..errors import Code, ForedeckError
from ..model.terminals import Input, Terminal, Typed
from ..processes.children import Child
from ..pulse import Pulse
from .emulator import Emulator
from .pty import Pty

_MOST_UNREAD = 16 << 20
_MOST_UNREAD_REPLIES = 1 << 16
_LAST_READS = 16


class LiveTerminal:
    def __init__(self, record: Terminal, child: Child, pty: Pty, on_record: Callable[[], None], *, dark: bool) -> None:
        self.record = record
        self.child = child
        self.changed = Pulse()
        self.version = 0
        """It rises whenever the screen may have changed."""
        self._pty = pty
        self._on_record = on_record
        self.emulator = Emulator(record.rows, record.cols, self._reply, dark=dark)
        pty.listen(self._feed)
        self.ended = asyncio.create_task(self._await_exit())

    def send(self, inputs: Sequence[Input], *, strict: bool) -> None:
        """All of it or none. Unless `strict`, a key that there is not is left out."""
        if self.record.exit_status is not None:
            message = f"The program in terminal {self.record.id} has ended ({self.record.state})."
            raise ForedeckError(Code.TERMINAL_EXITED, message, exit_status=self.record.exit_status)
        parts = [self.emulator.encode(given) for given in inputs]
        if strict and None in parts and isinstance(unknown := inputs[parts.index(None)], Typed):
            message = f"There is no key {unknown.text!r}. Keys are named like enter, escape, up, f5 and ctrl+c."
            raise ForedeckError(Code.VALIDATION, message, field="key")
        data = b"".join(filter(None, parts))
        if len(self._pty.unwritten) + len(data) > _MOST_UNREAD:
            message = f"At most {_MOST_UNREAD >> 20} MiB can wait for the program to read it. Nothing was typed."
            raise ForedeckError(Code.IO_FAILURE, message)
        self._pty.write(data)

    def resize(self, rows: int, cols: int) -> None:
        if (rows, cols) != (self.record.rows, self.record.cols):
            self.emulator.resize(rows, cols)
            self._pty.resize(rows, cols)
            self._update(rows=rows, cols=cols)

    async def close(self) -> None:
        await self.child.stop(patience=0.5, hang_up=self._pty.close)
        await asyncio.wait([self.ended], timeout=1)

    def _feed(self, data: bytes) -> None:
        self.emulator.feed(data)
        self.version += 1
        self.changed.notify()

    def _reply(self, data: bytes) -> None:
        if len(self._pty.unwritten) < _MOST_UNREAD_REPLIES:  # A program can ask for ever and never read.
            self._pty.write(data)

    def _update(self, **fields: int | None) -> None:
        self.record = self.record.model_copy(update=fields)
        self.version += 1
        self.changed.notify()
        self._on_record()

    async def _await_exit(self) -> None:
        await self.child.exited.wait()
        for _ in range(_LAST_READS):  # Bounded: something that it left behind may still be printing.
            self._feed(self._pty.read())
        self._pty.close()
        self._update(exit_status=self.child.returncode)
