"""Keeps agents off the link. Beyond ssh a process has lost its ancestors, so it would arrive as a person."""

import os
from collections.abc import Mapping
from contextlib import suppress

from ..caller import AGENT_MARK, Caller
from ..daemon.start import DAEMON_MODULE
from ..errors import Code, ForedeckError
from ..folders import Folders


def refuse_agents(env: Mapping[str, str]) -> None:
    if AGENT_MARK in env or _descends_from_agent():
        message = "--host is for people, and this call comes from an agent's process."
        raise ForedeckError(Code.FORBIDDEN, message, field="host")


def _descends_from_agent() -> bool:
    """Under any Foredeck at all: an agent chooses its own folders, and they say nothing of those beyond the link."""
    import psutil

    child = os.getpid()
    for ancestor in psutil.Process().parents():
        with suppress(psutil.Error, OSError):
            if AGENT_MARK in (env := ancestor.environ()):
                return True
            if DAEMON_MODULE in ancestor.cmdline() and child not in _terminals_of(Folders.find(env), ancestor.pid):
                return True
        child = ancestor.pid
    return False


def _terminals_of(folders: Folders, daemon: int) -> list[int]:
    """Its children that are a person's terminals."""
    import asyncio

    from ..commands.lifetime import InspectDaemon
    from ..daemon.client import DaemonClient

    async def ask() -> list[int]:
        async with DaemonClient(folders, Caller("/", {}), replace_outdated=False) as client:
            status = await client.send(InspectDaemon(), None, start_it=False)
        return status.terminal_pids if status.pid == daemon else []

    with suppress(ForedeckError, OSError):
        return asyncio.run(ask())
    return []
