"""A command line that runs in the caller's own process: help, `--via local`, and what takes over the terminal."""

import asyncio
import logging
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, cast

from ...backend.adapter.connect import connect
from ...backend.commands.base import Done, build
from ...backend.commands.daemon import RunDaemon
from ...backend.commands.forwards import CreateForward
from ...backend.commands.front_ends import Demo, DemoWorkspace, OpenRepl, PrepareDemo
from ...backend.commands.lifetime import ListenOnTcp
from ...backend.commands.terminals import AttachTerminal
from ...backend.commands.turns import Run
from ...backend.daemon import start
from ...backend.errors import Code, ForedeckError
from ...backend.folders import Folders, open_private
from ...backend.remote.link import Address, Link
from ..launcher import terminal
from ..launcher.opening import Opening
from .console import Console
from .execute import execute
from .invocation import Invocation
from .printer import Printer, render

if TYPE_CHECKING:
    from ...backend.adapter.ssh import SshBackend


class OwnConsole(Console):
    def __init__(self) -> None:
        super().__init__(os.environ, **terminal.facts())

    async def out(self, text: str) -> None:
        self._write(1, text)

    async def err(self, text: str) -> None:
        self._write(2, text)

    async def read_stdin(self, patience: float | None = None) -> bytes:
        try:
            return terminal.read_stdin(patience)  # Nothing runs yet, so blocking does no harm.
        except KeyboardInterrupt:
            raise ForedeckError(Code.CANCELLED, "Interrupted.") from None

    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int:
        return terminal.run(argv, env)

    def _write(self, fd: int, text: str) -> None:
        try:
            terminal.write(fd, text.encode(errors="replace"))
        except BrokenPipeError:
            self.is_closed = True
            raise


class _IntoLog(logging.Handler):
    """A traceback is never part of the output. The log is made only when there is one to keep."""

    def __init__(self, folders: Folders) -> None:
        super().__init__(logging.ERROR)
        self._path = start.log_path(folders)

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError), open(self._path, "a", opener=open_private) as log:
            print(self.format(record), file=log)


def run_here(argv: list[str], link: Link | None = None) -> int:
    invocation = Invocation(argv)
    invocation.check_path()
    on_terminal = os.isatty(0) and os.isatty(1)
    if not invocation.path and on_terminal and "help" not in invocation.seen.flags and invocation.format == "text":
        invocation = Invocation(["dashboard", *argv])
    if invocation.wants_help:
        from ..common.help import help_page

        console = OwnConsole()
        page = render(help_page(invocation.path, console.width), console.stdout_tty and console.colour)
        terminal.write(1, page.encode())
        return 0
    flags, fields = invocation.parse()
    opening = Opening.of(invocation.seen.flags, link)._replace(via=flags.via, ensure_daemon=flags.ensure_daemon)
    command, folders = invocation.command, opening.folders
    if command is RunDaemon:
        _become_daemon(argv, build(RunDaemon, fields), folders)
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("foredeck.app").addHandler(_IntoLog(folders))
    if command is OpenRepl:
        from ..repl.start import open_repl

        return open_repl(opening)
    if command is AttachTerminal:
        if not on_terminal:
            message, suggestion = "Attaching needs a terminal.", "foredeck terminal output --help"
            raise ForedeckError(Code.VALIDATION, message, suggested_command=suggestion)
        return report(argv, asyncio.run(_attach(build(AttachTerminal, fields), opening)))
    if command and command.spec.runs == "terminal" and command.feature() != "front_ends":
        takeover = import_module(f".foreground.{command.feature()}", __package__)
        return takeover.main(build(command, fields), opening, argv)
    if command is Demo:
        demo, opening = _prepare_demo(opening)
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


def _prepare_demo(opening: Opening) -> tuple[DemoWorkspace, Opening]:
    """The front end then opens as if started in the demo's workspace."""

    async def prepare() -> DemoWorkspace:
        async with opening.connect() as backend:
            return await backend.call(PrepareDemo())

    demo = asyncio.run(prepare())
    if not opening.link:
        os.chdir(demo.workspace)
        return demo, opening
    address = opening.link.address
    link = Link(address._replace(flags={**address.flags, "cwd": demo.workspace})).greet(mode="channels")
    return demo, opening._replace(link=link)


def complete_here(argv: list[str], folders: Folders) -> int:
    from .completion import complete

    terminal.write(1, asyncio.run(complete(argv, connect("daemon", folders=folders), live=False)).encode())
    return 0


def complete_abroad(argv: list[str], address: Address) -> int:
    from .completion import complete_on

    terminal.write(1, asyncio.run(complete_on(address, argv)).encode())
    return 0


def report(argv: list[str], outcome: ForedeckError | Done) -> int:
    """For an end outside a command, such as a daemon that went away: the envelope comes on that path too."""
    printer = Printer(Invocation(argv), OwnConsole())
    return asyncio.run(printer.result(RunDaemon(), outcome) if isinstance(outcome, Done) else printer.failure(outcome))


def _become_daemon(argv: list[str], request: RunDaemon, folders: Folders) -> None:
    """It keeps this pid, for the service manager, and is otherwise started as any daemon is."""
    listening = request.listening(os.environ) or ListenOnTcp()
    command, env = start.daemon_command(folders, os.environ)
    os.execve(command[0], [*command, *argv], {**env, start.SUPERVISED: listening.model_dump_json()})


async def _attach(request: AttachTerminal, opening: Opening) -> Done:
    from .attach import Attachment, chosen, parting

    task = asyncio.current_task()
    assert task
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)  # The modes must be put back.
    try:
        async with opening.connect() as backend:
            left = await Attachment(backend, await chosen(backend, request.terminal, opening.session)).run()
    except asyncio.CancelledError:
        raise ForedeckError(Code.CANCELLED, "Interrupted.") from None
    return Done(message=parting(left, f"{opening.program} terminal attach"))


async def _execute(argv: list[str], opening: Opening, request: Run | None = None) -> int:
    console = OwnConsole()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # Agents of our own must not outlive us.
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            asyncio.get_running_loop().add_signal_handler(number, console.interrupted.set)
    async with opening.connect() as backend:
        status = await execute(argv, console, backend, request)
        if opening.link and not status and Invocation(argv).command is CreateForward:
            await _hold_forward(cast("SshBackend", backend), console)
        return status


async def _hold_forward(backend: "SshBackend", console: Console) -> None:
    if console.stderr_tty:
        await console.err(f"That port is on {backend.address.host}. The forward lasts until Ctrl+C.\n")
    ends = [asyncio.create_task(end) for end in (console.interrupted.wait(), backend.forwards.wait_until_none())]
    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
