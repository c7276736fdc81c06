"""The board's tools in a task's session, and which of them its agent may use unasked."""

import asyncio
import os
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from itertools import product
from pathlib import Path

from ..commands.teams import WORKER_VARIABLE
from ..commands.tools import BOARD_FILE, SERVER_NAME
from ..files import write_atomically
from ..model.crew import Assignment
from ..model.proposals import Rule
from ..model.sessions import SessionServer
from ..runtimes.catalogue import RUNTIMES
from ..sessions.live import LiveSession

_RULE = "board-tools"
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
    """A name counts only with its kind, so that a command which bears it as a title is not taken for the tool."""
    rules: list[Rule] = []
    for runtime, tool in product(RUNTIMES.values(), tools):
        if name := runtime.server_tool:
            rules.append(Rule(id=_RULE, effect="allow", kind="other", tool=name.format(server=SERVER_NAME, tool=tool)))
        if line := runtime.server_command:
            rules.append(Rule(id=_RULE, effect="allow", command=line.format(server=SERVER_NAME, tool=tool)))
    return rules
