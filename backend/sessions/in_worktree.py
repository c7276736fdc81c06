"""A session that works in a worktree of its own."""

import os
import shlex

from ..caller import Caller
from ..errors import Code, ForedeckError
from ..model.safe_text import output_text
from ..paths import is_within
from ..tasks import finish_in_thread
from ..workspace import worktrees
from .live import LiveSession
from .registry import Sessions
from .terminals import UNATTENDED, Terminal

_OUTPUT_KEPT = 4000
_MOST_LISTED = 10


async def move_to_worktree(session: LiveSession, setup: str | None, carried: list[str], caller: Caller) -> None:
    """Before its agent first starts."""
    around, record = session.journal.around, session.record
    settings, root = around.settings.read(), os.path.join(around.folders.data, "worktrees")
    patterns = carried or settings.worktree_files.split()
    worktree = await finish_in_thread(worktrees.create, root, record.workspace, record.name or "", caller.env, patterns)
    workspace = os.path.normpath(os.path.join(worktree.folder, os.path.relpath(record.workspace, worktree.origin)))
    session.journal.update(worktree=worktree, workspace=workspace)
    os.makedirs(workspace, exist_ok=True)
    session.link.move(workspace)
    session.journal.notice("info", f"Works on the branch {worktree.branch}, from the last commit of {worktree.base}.")
    if command := settings.worktree_setup if setup is None else setup:
        session.link.prepare = lambda: _set_up(session, command, worktree.folder)


async def _set_up(session: LiveSession, command: str, folder: str) -> None:
    around, env = session.journal.around, (await session.link.launch()).env
    session.journal.notice("info", f"Setting the worktree up: {command}")
    child = await around.children.spawn(["/bin/sh", "-c", command], folder, {**env, **UNATTENDED}, converse=False)
    try:
        await (terminal := Terminal(child, _OUTPUT_KEPT, around)).wait()
    finally:
        await child.stop()
    if child.returncode:
        output = output_text(terminal.text()).strip()
        message = (
            f"The set-up command {shlex.quote(command)} ended with {child.returncode}: {output.rpartition(chr(10))[2]}"
        )
        raise ForedeckError(Code.SETUP_FAILED, message, exit_code=child.returncode, stderr=output)


async def check_nothing_is_lost(session: LiveSession, sessions: Sessions) -> None:
    worktree = session.record.worktree
    assert worktree
    lost = await finish_in_thread(worktrees.unsaved_work, worktree, session.journal.around.env)
    lodgers = (other.record for other in sessions.by_id.values() if other is not session)
    lost += [f"the workspace of {other.label}" for other in lodgers if is_within(other.workspace, worktree.folder)]
    if lost:
        more = f"; and {len(lost) - _MOST_LISTED} more" * (len(lost) > _MOST_LISTED)
        hint = f"Removing its worktree would lose: {'; '.join(lost[:_MOST_LISTED])}{more}."
        suggestion = f"foredeck session merge --session {session.record.id}"
        raise ForedeckError(
            Code.WORKTREE_UNSAVED,
            f"{hint} Add --force to lose it.",
            field="force",
            hint=hint,
            lost=lost,
            suggested_command=suggestion,
        )
