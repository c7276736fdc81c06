"""`launch`: the terminal is the runtime's until it exits."""

import asyncio
import signal

from ....backend.adapter.connect import connect
from ....backend.commands.drift import Launch, RunInterface
from ....backend.model.boundaries import RunResult
from ...launcher.opening import Opening
from ..here import OwnConsole
from ..invocation import Invocation
from ..printer import Printer


def main(request: Launch, opening: Opening, argv: list[str]) -> int:
    name, args = request.name, request.args
    if name is not None and "--" in argv and len(argv[argv.index("--") + 1 :]) > len(args):
        name, args = None, [name, *args]  # No agent came before the `--`.
    fields = {**dict(request), "name": name or opening.agent, "args": args}
    return asyncio.run(_run(request, RunInterface.model_validate(fields), opening, argv))


async def _run(request: Launch, command: RunInterface, opening: Opening, argv: list[str]) -> int:
    printer = Printer(Invocation(argv), OwnConsole())
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGQUIT):  # The terminal sends these to the runtime too.
        loop.add_signal_handler(number, lambda: None)
    for number in (signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, task.cancel)
    async with connect(opening.via, folders=opening.folders) as backend:
        result = await backend.stream(command, printer.events)
    await printer.result(request, result)
    return result.exit_code if isinstance(result, RunResult) else 0
