"""The board's tools in a task's session, and which of them its agent may use unasked."""

import asyncio
import json
import os
import time
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from itertools import product
from pathlib import Path

from ..caller import BOARD_VARIABLE, Caller
from ..commands.teams import WORKER_VARIABLE
from ..commands.tools import BOARD_FILE, READY_FILE, SERVER_NAME
from ..files import write_atomically
from ..model.crew import Assignment
from ..model.proposals import Rule
from ..model.sessions import SessionServer
from ..runtimes.catalogue import RUNTIMES
from ..sessions.live import LiveSession
from .crews import tool_files

_START_SECONDS, _LOOK_SECONDS = 30, 0.2
_RULE = "board-tools"
_HARMLESS = ("task_list", "task_show", "task_diff", "team_list", "team_show", "team_messages", "team_send")
_FOR_A_GOAL = ("task_create",)
"""A new task sets other workers going, which may be allowed more. So only a lead that was given a goal need not ask."""


@asynccontextmanager
async def equipped(session: LiveSession, assignment: Assignment, address: str, caller: Caller) -> AsyncGenerator[None]:
    """For an agent that starts within this."""
    around, record = session.journal.around, session.record
    file, mark = _board_file(session), _mark(session)
    env = {BOARD_FILE: file, READY_FILE: str(mark), WORKER_VARIABLE: assignment.worker}
    board = {name: value for name, value in caller.env.items() if name.startswith("PG") and "://" in address}
    try:
        await asyncio.to_thread(write_atomically, file, json.dumps({**board, BOARD_VARIABLE: address}).encode())
        mark.touch(0o600)
        session.journal.update(
            servers=[SessionServer(name=SERVER_NAME, command="foredeck", args=["mcp", "serve"], env=env)]
        )
        if record.approve != "none":
            around.rules.lent[record.id] = _rules(*_HARMLESS, *_FOR_A_GOAL * assignment.plans)
        yield
    finally:
        around.rules.lent.pop(record.id, None)
        Path(file).unlink(missing_ok=True)
        mark.unlink(missing_ok=True)
        session.journal.update(servers=[])


async def until_tools_are_there(session: LiveSession) -> None:
    """The agent is started for it. If they do not come, the task goes ahead without them."""
    if (await session.link.wake()).runtime.servers_start_late:
        deadline = time.monotonic() + _START_SECONDS
        while _mark(session).exists() and time.monotonic() < deadline:
            await asyncio.sleep(_LOOK_SECONDS)
        await asyncio.sleep(_LOOK_SECONDS)  # The list is on its way.


def _board_file(session: LiveSession) -> str:
    return os.path.join(tool_files(session.journal.around.folders), session.record.id)


def _mark(session: LiveSession) -> Path:
    return Path(f"{_board_file(session)}.starting")


def _rules(*tools: str) -> list[Rule]:
    """A name counts only with its kind, so that a command which bears it as a title is not taken for the tool."""
    rules: list[Rule] = []
    for runtime, tool in product(RUNTIMES.values(), tools):
        if name := runtime.server_tool:
            rules.append(Rule(id=_RULE, effect="allow", kind="other", tool=name.format(server=SERVER_NAME, tool=tool)))
        if line := runtime.server_command:
            rules.append(Rule(id=_RULE, effect="allow", command=line.format(server=SERVER_NAME, tool=tool)))
    return rules
