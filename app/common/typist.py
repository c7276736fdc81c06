"""Sends what a person does to a terminal, in order, without making them wait."""

import asyncio
from collections.abc import Callable

from ...backend.adapter.base import Backend
from ...backend.adapter.connect import address_of
from ...backend.commands.terminals import ResizeTerminal, SendInput
from ...backend.errors import Code, ForedeckError
from ...backend.model.terminals import LARGEST, Input


class Typist:
    def __init__(self, backend: Backend, terminal: str, on_failure: Callable[[ForedeckError], None]) -> None:
        self._backend = backend
        self._terminal = terminal
        self._on_failure = on_failure
        self._inputs: list[Input] = []
        self._size: tuple[int, int] | None = None
        self._sending: set[asyncio.Task[None]] = set()

    def send(self, given: Input) -> None:
        self._inputs.append(given)
        self._start()

    def resize(self, rows: int, cols: int) -> None:
        self._size = fitted(rows, cols)
        self._start()

    async def finish(self) -> None:
        if self._sending:
            await asyncio.wait(self._sending)

    def _start(self) -> None:
        """A link keeps its calls in order, so there no key waits for the reply to the one before."""
        self._sending = {task for task in self._sending if not task.done()}
        if not self._sending or address_of(self._backend):
            self._sending.add(asyncio.create_task(self._send_all()))

    async def _send_all(self) -> None:
        """Whatever is done while one call is under way goes in the next."""
        while self._inputs or self._size:
            try:
                if size := self._size:
                    self._size = None
                    await self._backend.call(ResizeTerminal(terminal=self._terminal, rows=size[0], cols=size[1]))
                else:
                    inputs, self._inputs = self._inputs, []
                    await self._backend.call(SendInput(terminal=self._terminal, inputs=inputs))
            except ForedeckError as error:
                if error.code not in (Code.TERMINAL_EXITED, Code.TERMINAL_NOT_FOUND):  # Its watcher hears of those.
                    self._on_failure(error)


def fitted(rows: int, cols: int) -> tuple[int, int]:
    """The nearest size that a terminal can have."""
    return min(max(rows, 1), LARGEST[0]), min(max(cols, 2), LARGEST[1])
