"""`!command`, `/attach` and `/send`"""

import asyncio
import os
from contextlib import suppress

from ...backend.adapter.base import Backend
from ...backend.adapter.connect import address_of
from ...backend.commands.terminals import CloseTerminal, CreateTerminal, ReadScreen, ReadTerminal
from ...backend.commands.turns import PromptSession
from ...backend.errors import Code, ForedeckError
from ...backend.model.safe_text import output_text
from ...backend.model.terminals import Terminal, exit_words
from ...backend.remote.link import SHELL
from ...widgets.drawing.screen import screen_text
from ..common.shell_output import output_prompt
from ..headless.attach import Attachment, chosen, parting, room
from . import programs
from .asker import Person
from .painter import Painter
from .seat import Seat

_BRIEF_SECONDS = 0.4
"""A command that is over by then never takes the screen, nor the keys that are typed ahead."""


class Shell:
    def __init__(self, backend: Backend, seat: Seat, painter: Painter, person: Person) -> None:
        self._backend = backend
        self._seat = seat
        self._painter = painter
        self._person = person
        self._last: tuple[str, str, str] | None = None
        """The latest command, how it stood, and what it had printed."""

    async def run(self, command: str) -> None:
        await self._painter.paint()
        status = await (self._run_on_terminal if self._person.is_there else self._run_piped)(command.strip())
        if status:
            message = f"The command ended with {exit_words(status)}."
            raise ForedeckError(Code.IO_FAILURE, message + " /send gives the agent its output." * self._person.is_there)

    async def attach(self, wanted: str) -> None:
        if not self._person.is_there:
            raise ForedeckError(Code.VALIDATION, "/attach needs a terminal.", suggested_command="/terminal output")
        terminal = await self._show(await chosen(self._backend, wanted or None, self._session))
        await self._remember(terminal)
        self._painter.say(parting(terminal, "/attach"))

    def prompt(self, note: str) -> PromptSession:
        if not self._last:
            raise ForedeckError(Code.MISSING_INPUT, "There is no output to send. Run a command first: !pytest -q")
        return output_prompt(*self._last, note)

    @property
    def _session(self) -> str | None:
        return self._seat.session.id if self._seat.session else None

    async def _run_on_terminal(self, command: str) -> int | None:
        rows, cols = room()
        words = [command] if command else []
        terminal = await self._backend.call(CreateTerminal(command=words, session=self._session, rows=rows, cols=cols))
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_BRIEF_SECONDS if command else 0):
                    terminal = (await self._backend.call(ReadTerminal(terminal=terminal.id, follow=True))).terminal
        except asyncio.CancelledError:
            await self._backend.call(CloseTerminal(terminal=terminal.id))
            raise
        await self._remember(terminal := await self._show(terminal))
        if terminal.exit_status is None:
            self._painter.say(parting(terminal, "/attach"))
            return None
        if printed := screen_text(await self._backend.call(ReadScreen(terminal=terminal.id))):
            self._painter.print(printed)
        await self._backend.call(CloseTerminal(terminal=terminal.id))
        return terminal.exit_status

    async def _run_piped(self, command: str) -> int:
        """With no one to type, it gets no terminal, so that no pager waits."""
        folder = self._seat.session.workspace if self._seat.session else self._backend.caller.cwd
        argv = [os.environ.get("SHELL") or "/bin/sh", "-c", command]
        if address := address_of(self._backend):
            argv, folder = address.command_line(SHELL, "--", folder, command), "."
        status, printed = await programs.run_copying(argv, folder)
        self._last = command, exit_words(status), output_text(printed.decode(errors="replace"))
        return status

    async def _show(self, terminal: Terminal) -> Terminal:
        if terminal.exit_status is not None:
            return terminal
        await self._painter.paint()
        async with self._person.terminal():
            return await Attachment(self._backend, terminal).run()

    async def _remember(self, terminal: Terminal) -> None:
        output = await self._backend.call(ReadTerminal(terminal=terminal.id))
        self._last = terminal.command, output.terminal.state, output.text
