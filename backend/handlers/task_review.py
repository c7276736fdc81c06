import os
from dataclasses import replace

from ..background import finish_apart
from ..board import transitions
from ..board.board import Board
from ..board.location import main_checkout, open_board
from ..caller import Caller
from ..commands.task_review import DiffTask, MergeTask, ReviseTask, TaskDiff, TaskMerged
from ..crew.branches import TaskBranch, usual_remote
from ..crew.reviewing import Review
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.board import Card, Task, Work
from ..model.comments import Comment
from ..model.phrases import headline, some
from ..paths import is_within, project_of, shown
from ..workspace import worktrees
from .call import Call, at_store
from .dispatch import Here, in_caller
from .review import quote
from .task_work import sessions_in


@in_caller.of(DiffTask)
async def diff(request: DiffTask, here: Here) -> TaskDiff:
    async with open_board(request.vault, here.caller, here.folders) as board:
        task = await board.get(request.id)
    work = task.work or Work()
    found = TaskDiff(id=task.id, title=headline(task.description), column=task.column, branch=work.branch)

    def read() -> TaskDiff:
        review = _review(task, here.caller, here.folders)
        if task.column != "review" and not work.merged and not review.exists():
            # It is being worked on elsewhere, or else its tries did nothing and so left no branch.
            return found if task.column == "doing" else found.model_copy(update={"branch": None})
        start = work.start or work.merged
        before, after = (
            review.merged(start, work.commit) if work.merged and start and work.commit else review.unmerged()
        )
        files = review.files(review.changes(before, after, [os.path.normpath(path) for path in request.file]))
        conflicts = [] if work.merged else review.conflicts()
        return found.model_copy(update={"base": work.base, "version": after, "files": files, "conflicts": conflicts})

    return await finish_apart(read) if work.branch else found


@in_caller.of(ReviseTask)
async def revise(request: ReviseTask, here: Here) -> Card:
    comments = [Comment.read(written) for written in request.comment]
    async with open_board(request.vault, here.caller, here.folders) as board:
        task = await board.get(request.id)
        transitions.revise([])(task, task.updated_at)  # It refuses a task in the wrong state, before git is asked.
        said = [request.text.strip()] if request.text.strip() else []
        if comments:
            said += await finish_apart(lambda: _quoted(comments, _review(task, here.caller, here.folders), task))
        elif not said:
            await finish_apart(_require_conflict, task, here)
        return (await board.cards([await board.revise(task.id, said)]))[0]


@at_store.of(MergeTask)
async def merge(request: MergeTask, call: Call) -> TaskMerged:
    async with open_board(request.vault, call.caller, call.around.folders) as board:
        task = await board.get(request.id)
        transitions.mark_merged("")(task, task.updated_at)  # As above.
        review = await finish_apart(_review, task, call.caller, call.around.folders)
        branch = review.branch
        if request.push and not branch.remote:
            branch = replace(branch, remote=await finish_apart(usual_remote, branch.origin, branch.base))
        sessions = sessions_in(call, branch.worktree)
        if busy := next((session.record.id for session in sessions if session.is_busy), None):
            message, suggestion = "Its agent is at work again. Wait for it.", f"foredeck session wait --session {busy}"
            raise ForedeckError(Code.SESSION_BUSY, message, session_id=busy, suggested_command=suggestion)
        for session in sessions:
            await session.stop()
        result = TaskMerged(
            id=task.id, branch=branch.name, into=branch.base, commit=None, files=[], remote=branch.remote
        )
        try:
            commit, files = await _merge(board, task, review, request.seen)
        except ForedeckError as error:
            if not (conflicted := error.details.get("files")):
                raise
            await finish_apart(_require_pushed, review)
            if not request.send_back:
                raise _conflict(task, branch.base, conflicted) from None
            await board.revise(task.id, [])
            return result.model_copy(update={"files": conflicted})
    for session in sessions:
        session.journal.notice("info", f"Merged into {branch.base} as {commit[:8]}.")
    is_lodged = any(
        is_within(other.record.workspace, branch.worktree.folder) and other not in sessions
        for other in call.sessions.active()
    )
    lost = ["a session works in it"] if is_lodged else await finish_apart(branch.tidy)
    left = [f"The worktree {branch.worktree.folder} stays: {some(lost, 10, '; ')}."] if lost else []
    pushed = request.push
    if request.push:
        try:
            await finish_apart(Review(branch, task.id).publish)
        except ForedeckError as error:
            pushed, left = False, [*left, error.message]
    return result.model_copy(update={"commit": commit, "files": files, "left": left, "pushed": pushed})


async def _merge(board: Board, task: Task, review: Review, seen: str | None) -> tuple[str, list[str]]:
    """If it is cut short after git's part, doing it again finds nothing to merge and tells the board."""
    branch, work, title = review.branch, task.work or Work(), headline(task.description, 60)
    if seen and seen != (await finish_apart(review.unmerged))[1]:
        message, suggestion = "The work has changed since you saw it.", f"foredeck task diff {task.id}"
        raise ForedeckError(Code.TASK_WRONG_STATE, message, field="seen", suggested_command=suggestion)
    tip = await finish_apart(review.final_commit, f"{title}\n\nTask {task.id}")
    before = await finish_apart(branch.local, branch.base)
    naming = ("-m", f"Merge task {task.id}: {title}")
    commit, files = await finish_apart(worktrees.merge_commit, branch.worktree, tip, branch.env, *naming)
    work = work.model_copy(update={"commit": tip, "start": work.start if commit == before else before})
    await board.mark_merged(task.id, commit, work)
    return commit, files


def _review(task: Task, caller: Caller, folders: Folders) -> Review:
    """In the caller's own clone. The paths that a board gives are another machine's, or anyone's invention."""
    if not ((work := task.work) and work.branch and work.base):
        raise ForedeckError(Code.TASK_WRONG_STATE, f"Task {task.id} has no branch: it has changed no files.")
    folder = caller.path(".")
    if is_within(project_of(folder), os.path.realpath(worktrees.root_in(folders))):
        folder = main_checkout(folder)
    branch = TaskBranch.find(folders, folder, caller.env, work.branch, work.base, work.remote)
    branch.fetch()
    return Review(branch, task.id)


def _quoted(comments: list[Comment], review: Review, task: Task) -> list[str]:
    changes, command = {shown(c.path): c for c in review.changes(*review.unmerged())}, f"task diff {task.id}"
    quoted: list[str] = []
    for comment in comments:
        if not (change := changes.get(path := os.path.normpath(comment.path))):
            message = f"Task {task.id} did not change {path}."
            raise ForedeckError(Code.VALIDATION, message, field="comment", suggested_command=f"foredeck {command}")
        version = change.old if comment.line < 0 else change.new
        content = review.contents([change]).get(version.blob, b"") if version else b""
        quoted.append(quote(comment, path, content, "the task", command))
    return quoted


def _require_conflict(task: Task, here: Here) -> None:
    """Only a conflict needs no words."""
    review = _review(task, here.caller, here.folders) if task.column == "review" else None
    if not (review and review.conflicts()):
        hint = "What to change."
        raise ForedeckError(Code.MISSING_INPUT, f"TEXT or --comment is needed. {hint}", field="text", hint=hint)
    _require_pushed(review)


def _require_pushed(review: Review) -> None:
    if review.is_base_unpushed():
        remote, base, files = review.branch.remote, review.branch.base, review.conflicts()
        message = (
            f"It conflicts in {some(files, 10)}. An agent can resolve that once {remote} has your {base}: "
            "push it, then try again."
        )
        raise ForedeckError(Code.MERGE_CONFLICT, message, files=files, suggested_command=f"git push {remote} {base}")


def _conflict(task: Task, base: str, files: list[str]) -> ForedeckError:
    what = f"Task {task.id} conflicts with {base} in {some(files, 10)}. Nothing was merged."
    return ForedeckError(
        Code.MERGE_CONFLICT,
        f"{what} Add --send-back to have its agent resolve that.",
        field="send_back",
        hint=f"{what} Send it back to its agent?",
        files=files,
        suggested_command=f"foredeck task merge {task.id} --send-back",
    )
