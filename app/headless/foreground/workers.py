"""`worker` and `serve`: they print a log until a signal asks them to stop, which is their ordinary end."""

import asyncio
import signal

from ....backend.adapter.connect import connect
from ....backend.commands.base import Done
from ....backend.commands.workers import RunUpkeep, RunWorker, Serve, StartWorker
from ....backend.errors import ForedeckError
from ...launcher.opening import Opening
from ..here import OwnConsole
from ..invocation import Invocation
from ..printer import Printer


def main(request: StartWorker | Serve, opening: Opening, argv: list[str]) -> int:
    inner = RunWorker if isinstance(request, StartWorker) else RunUpkeep
    return asyncio.run(_run(inner(**vars(request)), opening, Printer(Invocation(argv), OwnConsole())))


async def _run(request: RunWorker | RunUpkeep, opening: Opening, printer: Printer) -> int:
    async with connect(opening.via, ensure_daemon=opening.ensure_daemon, folders=opening.folders) as backend:
        running = asyncio.create_task(backend.stream(request, printer.events))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                asyncio.get_running_loop().add_signal_handler(number, running.cancel)
        await asyncio.wait([running])
    if not running.cancelled() and isinstance(error := running.exception(), Exception):
        return await printer.failure(ForedeckError.of(error))
    return await printer.result(request, Done(message="Stopped."))
