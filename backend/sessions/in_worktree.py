"""A session that works in a worktree of its own."""

import os
import shlex

from ..background import finish_in_thread
from ..caller import Caller
from ..errors import Code, ForedeckError
from ..model.phrases import some
from ..model.safe_text import output_text
from ..model.sessions import Worktree
from ..paths import is_within
from ..workspace import worktrees
from .live import LiveSession
from .registry import Sessions
from .terminals import UNATTENDED, Terminal

_OUTPUT_KEPT = 4000
_MOST_LISTED = 10


async def move_to_worktree(session: LiveSession, setup: str | None, carried: list[str], caller: Caller) -> None:
    """Before its agent first starts."""
    around, record = session.journal.around, session.record
    settings, root = around.settings.read(), worktrees.root_in(around.folders)
    patterns = carried or settings.worktree_files.split()
    worktree = await finish_in_thread(worktrees.create, root, record.workspace, record.name or "", caller.env, patterns)
    settle_in(session, worktree)
    set_up_first(session, settings.worktree_setup if setup is None else setup)


def settle_in(session: LiveSession, worktree: Worktree) -> None:
    place = os.path.relpath(session.record.workspace, worktree.origin)
    workspace = os.path.normpath(os.path.join(worktree.folder, place))
    session.journal.update(worktree=worktree, workspace=workspace)
    os.makedirs(workspace, exist_ok=True)
    session.link.move(workspace)
    session.journal.notice("info", f"Works on the branch {worktree.branch}, from the last commit of {worktree.base}.")


def set_up_first(session: LiveSession, command: str) -> None:
    if command:
        session.link.prepare = lambda: _set_up(session, command)


async def run_for(session: LiveSession, command: str, folder: str) -> tuple[int | None, str]:
    """A shell command's exit status and the end of its output. It counts as a process of the session's agent."""
    await session.link.launch()
    around, env = session.journal.around, session.link.fitting.env
    child = await around.children.spawn(["/bin/sh", "-c", command], folder, {**env, **UNATTENDED}, converse=False)
    try:
        await (terminal := Terminal(child, _OUTPUT_KEPT, around)).wait()
    finally:
        await child.stop()
    return child.returncode, output_text(terminal.text()).strip()


async def _set_up(session: LiveSession, command: str) -> None:
    assert session.record.worktree
    session.journal.notice("info", f"Setting the worktree up: {command}")
    status, output = await run_for(session, command, session.record.worktree.folder)
    if status:
        message = f"The set-up command {shlex.quote(command)} ended with {status}: {output.rpartition(chr(10))[2]}"
        raise ForedeckError(Code.SETUP_FAILED, message, exit_code=status, stderr=output)


async def check_nothing_is_lost(session: LiveSession, sessions: Sessions) -> None:
    worktree = session.record.worktree
    assert worktree
    lost = await finish_in_thread(worktrees.unsaved_work, worktree, session.journal.around.env)
    lodgers = (other.record for other in sessions.by_id.values() if other is not session)
    if os.path.isdir(worktree.folder):
        lost += [f"the workspace of {other.label}" for other in lodgers if is_within(other.workspace, worktree.folder)]
    if lost:
        hint = f"Removing its worktree would lose: {some(lost, _MOST_LISTED, '; ')}."
        suggestion = f"foredeck session merge --session {session.record.id}"
        raise ForedeckError(
            Code.WORKTREE_UNSAVED,
            f"{hint} Add --force to lose it.",
            field="force",
            hint=hint,
            lost=lost,
            suggested_command=suggestion,
        )
