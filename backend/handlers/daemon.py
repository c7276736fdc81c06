import asyncio
from pathlib import Path

from ..commands.daemon import RestartDaemon, ShowDaemon, StartDaemon, StopDaemon
from ..commands.lifetime import DaemonStatus, InspectDaemon, ListenOnTcp, RetireDaemon
from ..daemon import start
from ..errors import ForedeckError
from .dispatch import Here, in_caller


@in_caller.of(ShowDaemon)
async def daemon_status(request: ShowDaemon, here: Here) -> DaemonStatus:
    return await _ask_if_running(InspectDaemon(), here)


@in_caller.of(StartDaemon)
async def daemon_start(request: StartDaemon, here: Here) -> DaemonStatus:
    return await _ask(request.listening(here.caller.env) or InspectDaemon(), here, start_it=True)


@in_caller.of(StopDaemon)
async def daemon_stop(request: StopDaemon, here: Here) -> DaemonStatus:
    if pid := (await _ask_if_running(RetireDaemon(when_idle=request.when_idle, force=request.force), here)).pid:
        await asyncio.to_thread(start.wait_for_exit, here.folders, pid)
    return _not_running(here)


@in_caller.of(RestartDaemon)
async def daemon_restart(request: RestartDaemon, here: Here) -> DaemonStatus:
    listening = request.listening(here.caller.env)
    if not listening and (before := await daemon_status(ShowDaemon(), here)).token_file:
        listening = ListenOnTcp(bind=before.tcp, token=Path(before.token_file).read_text().strip())
    await daemon_stop(StopDaemon(when_idle=request.when_idle, force=request.force), here)
    return await _ask(listening or InspectDaemon(), here, start_it=True)


async def _ask(request: InspectDaemon | RetireDaemon | ListenOnTcp, here: Here, *, start_it: bool) -> DaemonStatus:
    from ..daemon.client import DaemonClient

    async with DaemonClient(here.folders, here.caller, replace_outdated=start_it) as client:
        return await client.send(request, None, start_it=start_it)


async def _ask_if_running(request: InspectDaemon | RetireDaemon, here: Here) -> DaemonStatus:
    try:
        return await _ask(request, here, start_it=False) if start.is_listening(here.folders) else _not_running(here)
    except ForedeckError as error:
        if error.details.get("stopped"):  # It was leaving already.
            return _not_running(here)
        raise


def _not_running(here: Here) -> DaemonStatus:
    return DaemonStatus(running=False, socket=here.folders.socket, log=start.log_path(here.folders))
