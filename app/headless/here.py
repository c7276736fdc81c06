"""A command line that runs in the caller's own process: help, `--via local`, and what takes over the terminal."""

import asyncio
import logging
import os
import signal
from collections.abc import Mapping, Sequence

from ...backend.adapter.connect import connect
from ...backend.build import VERSION
from ...backend.commands.daemon import RunDaemon
from ...backend.commands.front_ends import Demo, OpenRepl, PrepareDemo
from ...backend.commands.turns import Run
from ...backend.errors import Code, ForedeckError
from ...backend.folders import Folders
from ..launcher import terminal
from ..launcher.opening import Opening
from .console import Console
from .execute import execute
from .invocation import Invocation
from .printer import Printer


class _OwnConsole(Console):
    def __init__(self) -> None:
        super().__init__(os.environ, **terminal.facts())

    async def out(self, text: str) -> None:
        terminal.write(1, text.encode(errors="replace"))

    async def err(self, text: str) -> None:
        terminal.write(2, text.encode(errors="replace"))

    async def read_stdin(self) -> bytes:
        before = signal.signal(signal.SIGINT, signal.default_int_handler)  # Nothing runs yet, so blocking does no harm.
        try:
            return terminal.read_stdin()
        except KeyboardInterrupt:
            raise ForedeckError(Code.CANCELLED, "Interrupted.") from None
        finally:
            signal.signal(signal.SIGINT, before)

    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int:
        return terminal.run(argv, env)


def run_here(argv: list[str]) -> int:
    invocation = Invocation(argv)
    if "version" in invocation.seen.flags:
        terminal.write(1, f"foredeck {VERSION}\n".encode())
        return 0
    invocation.check_path()
    on_terminal = os.isatty(0) and os.isatty(1)
    if not invocation.path and on_terminal and "help" not in invocation.seen.flags and invocation.format == "text":
        invocation = Invocation(["dashboard", *argv])
    if invocation.wants_help:
        from ..common.help import help_page

        terminal.write(1, (help_page(invocation.path, terminal.facts()["width"]).plain + "\n").encode())
        return 0
    flags, _ = invocation.parse()
    folders = Folders.find(os.environ, invocation.seen.flags)
    opening = Opening(folders, flags.agent, flags.workspace, flags.session, None, flags.via, flags.ensure_daemon)
    command = invocation.command
    if command is RunDaemon:
        from ..daemon import run_daemon

        run_daemon(folders)
        return 0
    logging.getLogger().addHandler(logging.NullHandler())  # A traceback is never part of the output.
    if command is OpenRepl:
        from ..repl.start import open_repl

        return open_repl(opening)
    if command is Demo:
        demo = asyncio.run(connect(folders=folders).call(PrepareDemo()))
        os.chdir(demo.workspace)
        if not on_terminal or invocation.format != "text":
            terminal.write(2, f"A scripted agent works in {demo.workspace}, with everything approved.\n".encode())
            return asyncio.run(_execute(argv, opening, Run(text=demo.prompt, agent=demo.agent, approve="all")))
        opening = opening._replace(agent=demo.agent, workspace=demo.workspace, session=None, prompt=demo.prompt)
    elif not command or command.spec.runs != "terminal":
        return asyncio.run(_execute(argv, opening))
    if not on_terminal:
        raise ForedeckError(Code.VALIDATION, "The dashboard needs a terminal.", suggested_command="foredeck --help")
    from ..dashboard.start import open_dashboard

    return open_dashboard(opening)


def report(argv: list[str], error: ForedeckError) -> int:
    """For a failure outside a command, such as a daemon that went away: the envelope comes on that path too."""
    return asyncio.run(Printer(Invocation(argv), _OwnConsole()).failure(error))


async def _execute(argv: list[str], opening: Opening, request: Run | None = None) -> int:
    console = _OwnConsole()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # Agents of our own must not outlive us.
        asyncio.get_running_loop().add_signal_handler(number, console.interrupted.set)
    async with connect(opening.via, ensure_daemon=opening.ensure_daemon, folders=opening.folders) as backend:
        return await execute(argv, console, backend, request)
