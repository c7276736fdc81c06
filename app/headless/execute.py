"""Runs one command line from start to exit code."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from ...backend.adapter.base import Backend
from ...backend.adapter.selectors import resolve
from ...backend.background import happens
from ...backend.commands.accounts import Login
from ...backend.commands.base import AnyCommand
from ...backend.commands.turns import CancelTurn
from ...backend.errors import Code, ForedeckError
from ...backend.model.base import Model
from ..common.login import finished_login
from .bookmarks import resumed, stream_marking
from .console import Console
from .invocation import Invocation
from .printer import Printer

_NAMING_SECONDS = 0.5

logger = logging.getLogger(__name__)


async def execute(argv: Sequence[str], console: Console, backend: Backend, request: AnyCommand | None = None) -> int:
    """`request` takes the place of the one that the arguments name; they still say how to print."""
    invocation = Invocation(argv)
    printer = Printer(invocation, console)

    async def perform(command: AnyCommand) -> Model:
        if not command.spec.streams:
            return await backend.call(command)
        if console.takes_bookmarks:
            return await stream_marking(backend, command, printer, console)
        return await backend.stream(command, printer.events)

    async def work() -> tuple[AnyCommand, Model]:
        command = (
            resumed(console.bookmark, printer) if console.bookmark else request or await invocation.request(console)
        )
        printer.selectors = await resolve(command, backend)
        with nullcontext() if invocation.follows else printer.progress.shown():
            result = await perform(command)
        if failure := command.failure_in(result):
            raise failure
        if isinstance(result, Login) and result.terminal and console.stdin_tty and console.stderr_tty:
            await printer.progress.make_way()
            result = finished_login(result, await console.run_on_terminal(result.terminal.argv, result.terminal.env))
        return command, result

    async def interrupt() -> None:
        if invocation.takes_turn:  # A turn that has only just been queued must not be left to run.
            await happens(printer.has_turn, _NAMING_SECONDS)
        if not (turn := printer.own_turn):
            raise ForedeckError(Code.CANCELLED, "Interrupted.")
        with suppress(ForedeckError):
            await backend.call(CancelTurn(session=turn.session_id, turn=turn.turn))

    working, interrupted = asyncio.create_task(work()), asyncio.create_task(console.interrupted.wait())
    try:
        await asyncio.wait((working, interrupted), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            await interrupt()
        return await printer.result(*await working)
    except Exception as error:
        if console.is_closed:  # The backend gives any failure of the events' reader a name, a closed pipe included.
            raise BrokenPipeError from None
        working.cancel()
        return await printer.failure(ForedeckError.logged(error, logger, invocation.path))
    finally:
        working.cancel()
        interrupted.cancel()
