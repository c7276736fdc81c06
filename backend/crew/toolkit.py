"""The board's tools in a task's session, and which of them its agent may use unasked."""

import asyncio
import os
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from pathlib import Path

from ..commands.teams import WORKER_VARIABLE
from ..commands.tools import BOARD_FILE, SERVER_NAME
from ..files import write_atomically
from ..model.crew import Assignment
from ..model.proposals import Rule
from ..model.sessions import SessionServer
from ..runtimes.catalogue import RUNTIMES
from ..sessions.live import LiveSession

_HARMLESS = ("task_list", "task_show", "team_list", "team_show", "team_messages", "team_send")
_FOR_A_GOAL = ("task_create",)
"""A new task sets other workers going, which may be allowed more. So only a lead that was given a goal need not ask."""


@asynccontextmanager
async def equipped(session: LiveSession, assignment: Assignment, address: str) -> AsyncGenerator[None]:
    """For an agent that starts within this."""
    around, record = session.journal.around, session.record
    file = os.path.join(around.folders.state, "boards", record.id)
    env = {BOARD_FILE: file, WORKER_VARIABLE: assignment.worker}
    try:
        await asyncio.to_thread(write_atomically, file, os.fsencode(address))
        session.journal.update(
            servers=[SessionServer(name=SERVER_NAME, command="foredeck", args=["mcp", "serve"], env=env)]
        )
        if record.approve != "none":
            around.rules.lent[record.id] = _rules(*_HARMLESS, *_FOR_A_GOAL * assignment.plans)
        yield
    finally:
        around.rules.lent.pop(record.id, None)
        Path(file).unlink(missing_ok=True)
        session.journal.update(servers=[])


def _rules(*tools: str) -> list[Rule]:
    """By kind too, so that a command with a tool's name is not taken for that tool."""
    spellings = {runtime.server_tool for runtime in RUNTIMES.values() if runtime.server_tool}
    names = (spelling.format(server=SERVER_NAME, tool=tool) for spelling in spellings for tool in tools)
    return [Rule(id="board-tools", effect="allow", kind="other", tool=name) for name in names]
