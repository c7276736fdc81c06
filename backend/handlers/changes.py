import asyncio
import os
import time
from typing import Literal

from ..background import finish_in_thread
from ..checkpoints import restore, steps
from ..checkpoints.history import History, Taken, changed_file, wishes
from ..checkpoints.restore import Move, Wish
from ..checkpoints.shadow import Shadow
from ..checkpoints.steps import Step
from ..commands.changes import ListChanges, Merged, MergeSession, Redo, Undo
from ..errors import Code, ForedeckError, needs_yes
from ..model.base import Page
from ..model.changes import ChangedFile, Reverted, TurnChanges
from ..model.phrases import some
from ..paths import shorten, shown
from ..sessions.live import LiveSession
from ..workspace import worktrees
from . import review as review  # It registers its handler.
from .call import Call, at_store

_MOST_NAMED = 8


@at_store.of(ListChanges)
async def changes(request: ListChanges, call: Call) -> Page[TurnChanges]:
    session = call.session(request.session)
    async with call.around.checkpoints.shadow(session.record.workspace) as shadow:
        history, paths = await _history(call, session), _paths(session, request.file)
        turns = (
            [history.turn(request.turn)] if request.turn else [s for s in history.turns if history.remaining(s, paths)]
        )
        page = request.paged([TurnChanges(id=step.turn, prompt="", files=[]) for step in turns])
        items = [await finish_in_thread(history.show, history.turn(turn.id), shadow, paths) for turn in page.items]
    return page.model_copy(update={"items": items})


@at_store.of(Undo)
async def undo(request: Undo, call: Call) -> Reverted:
    session = _at_rest(call, request.session)
    async with call.around.checkpoints.shadow(session.record.workspace) as shadow:
        history = await _history(call, session)
        step, left = history.to_undo(request.turn, _paths(session, request.file))
        if request.hunk and len(left) != 1:
            raise ForedeckError(Code.VALIDATION, "--hunk needs exactly one --file.", field="hunk")
        wished, taken = await finish_in_thread(wishes, shadow, left, history.undone(step.turn), request.hunk)
        moves = await _plan(shadow, wished, "undone")
        doubts = await _doubts(call, step, moves)
        result = await _describe(call, step, "undo", moves, doubts)
        if request.preview:
            return result
        if doubts and not request.yes:
            raise _doubtful(result)
        return await _carry_out(call, session, shadow, result, moves, taken)


@at_store.of(Redo)
async def redo(request: Redo, call: Call) -> Reverted:
    session = _at_rest(call, request.session)
    async with call.around.checkpoints.shadow(session.record.workspace) as shadow:
        step, taken = (await _history(call, session)).to_redo(request.turn, _paths(session, request.file))
        wished, _ = await finish_in_thread(wishes, shadow, [c for c in step.changes if c.path in taken], {}, [])
        moves = await _plan(shadow, wished, "redone")
        result = await _describe(call, step, "redo", moves, {})
        return result if request.preview else await _carry_out(call, session, shadow, result, moves, taken)


@at_store.of(MergeSession)
async def merge(request: MergeSession, call: Call) -> Merged:
    session = _at_rest(call, request.session)
    if not (worktree := session.record.worktree):
        message = f"{session.record.label} has no worktree: it works in your checkout itself."
        raise ForedeckError(
            Code.VALIDATION, message, field="session", suggested_command="foredeck session create --worktree"
        )
    message = request.message or session.record.title or session.record.label
    commit, files = await finish_in_thread(worktrees.merge, worktree, message, call.caller.env)
    if files:
        session.journal.notice("info", f"Merged into {worktree.base} as {commit[:8]}: {some(files, _MOST_NAMED)}.")
    return Merged(session_id=session.record.id, branch=worktree.branch, into=worktree.base, commit=commit, files=files)


def _at_rest(call: Call, flag: str | None) -> LiveSession:
    session = call.session(flag)
    if session.journal.turn or session.queue:
        message, suggestion = "The agent is still at work. Wait for it, or cancel its turn.", "foredeck session wait"
        raise ForedeckError(Code.SESSION_BUSY, message, session_id=session.record.id, suggested_command=suggestion)
    return session


async def _history(call: Call, session: LiveSession) -> History:
    return History(await call.around.database.run(steps.of_session, session.record.id))


def _paths(session: LiveSession, typed: list[str]) -> list[str]:
    workspace = session.record.workspace
    return [shorten(os.path.normpath(os.path.join(workspace, path)), workspace) for path in typed]


async def _plan(shadow: Shadow, wished: list[Wish], verb: str) -> list[Move]:
    moves, conflicts = await finish_in_thread(restore.plan, shadow.workspace, wished)
    if conflicts:
        listed = [{"path": shown(path), "reason": shown(reason)} for path, reason in conflicts.items()]
        where = some([f"{conflict['path']} ({conflict['reason']})" for conflict in listed], _MOST_NAMED)
        raise ForedeckError(
            Code.UNDO_CONFLICT, f"Nothing was {verb}: {where}. Choose other files with --file.", conflicts=listed
        )
    return moves


async def _doubts(call: Call, step: Step, moves: list[Move]) -> dict[str, str | None]:
    """The paths whose change may be someone else's, each with the other session if there was one."""
    others = await call.around.database.run(steps.of_workspace, step.workspace, step.started)
    # Another turn's commands can change any file unseen, so every file is in doubt while one ran.
    meanwhile = (o.session_id for o in others if o.session_id != step.session_id and o.started <= (step.ended or 0))
    company = next(meanwhile, None)
    # A file that was ignored until this turn looks new, and to undo that would delete it.
    ignoring_changed = any(os.path.basename(change.path) == ".gitignore" and change.old for change in step.changes)
    sure = set(step.named) - {move.path for move in moves if ignoring_changed and not move.then}
    return {move.path: step.shared.get(move.path, company) for move in moves if company or move.path not in sure}


async def _describe(
    call: Call, step: Step, action: Literal["undo", "redo"], moves: list[Move], doubts: dict[str, str | None]
) -> Reverted:
    def file(move: Move) -> ChangedFile:
        other = doubts.get(move.path)
        named = move.path not in doubts or (bool(other) and move.path in step.named)
        return changed_file(*move).model_copy(update={"named": named, "shared_with": other})

    files = await asyncio.to_thread(lambda: [file(move) for move in moves])
    verbs = {"added": "restore", "deleted": "delete", "modified": "change"}
    deeds = some([f"{verbs[file.status]} {file.path}" for file in files], _MOST_NAMED) or "change nothing"
    sentences = [f"{action.capitalize()}ing turn {step.turn} will {deeds}."]
    if unnamed := [file.path for file in files if not file.named]:
        sentences.append(f"No tool call named {some(unnamed, _MOST_NAMED)}: that may be a command's work, or your own.")
    for session_id in dict.fromkeys(filter(None, doubts.values())):
        label = other.record.label if (other := call.sessions.by_id.get(session_id)) else session_id
        both = [shown(path) for path in doubts if step.shared.get(path) == session_id]
        did = f"also changed {some(both, _MOST_NAMED)}" if both else "worked here meanwhile"
        sentences.append(f"The session {label} {did}.")
    summary = " ".join(sentences)
    return Reverted(session_id=step.session_id, turn=step.turn, action=action, done=False, summary=summary, files=files)


def _doubtful(plan: Reverted) -> ForedeckError:
    files = [file.model_dump(mode="json", exclude={"patch"}) for file in plan.files]
    suggestion = f"foredeck session undo --session {plan.session_id} --turn {plan.turn} --preview"
    return needs_yes(plan.summary, files=files, suggested_command=suggestion)


async def _carry_out(
    call: Call, session: LiveSession, shadow: Shadow, plan: Reverted, moves: list[Move], taken: Taken
) -> Reverted:
    """The step is stored first, so that whatever happens next the files as they were can be had again."""
    database = call.around.database
    step = Step(plan.session_id, shadow.workspace, plan.turn, plan.action, time.time(), time.time(), taken=taken)
    step.changes = await finish_in_thread(restore.remember, shadow, moves)
    await database.run(steps.save, step)
    try:
        await finish_in_thread(restore.carry_out, shadow.workspace, moves)
    except (ForedeckError, OSError):
        await database.run(steps.drop, step)
        raise
    if files := [
        file.path + " (in part)" * bool(taken[move.path]) for file, move in zip(plan.files, moves, strict=True)
    ]:
        did = "undid" if plan.action == "undo" else "restored"
        session.journal.notice("info", f"You {did} turn {plan.turn}'s changes to {some(files, _MOST_NAMED)}.")
        note = f"The user {did} your changes to: {some(files, 50)}. Read those files again before you edit them."
        session.journal.update(notes=[*session.record.notes, note])
    return plan.model_copy(update={"done": True})
