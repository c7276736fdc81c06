from ..background import finish_apart
from ..commands.task_work import Finished, TakePost, WorkOnTask
from ..crew.attempt import Attempt
from ..crew.bench import Bench
from ..crew.branches import TaskBranch, usual_remote
from ..crew.toolkit import equipped
from ..errors import Code, ForedeckError
from ..model import events
from ..model.crew import Assignment, Post
from ..model.sessions import Worktree
from ..sessions.in_worktree import set_up_first, settle_in
from ..sessions.live import LiveSession
from ..workspace import worktrees
from ..workspace.git import Git
from .call import Call, at_store
from .sessions import choices, new_session


@at_store.of(TakePost)
async def take_post(request: TakePost, call: Call) -> Post:
    workspace, env = call.workspace(request.workspace), call.caller.env

    def look() -> tuple[str, str | None]:
        git = Git(worktrees.checkout_of(workspace, env, "workspace"), env)
        base = worktrees.current_branch(git.folder, env, "workspace")
        if not git.succeeds("var", "GIT_COMMITTER_IDENT"):
            message, suggestion = "git needs your name and email to commit a task's work.", "git config user.email YOU"
            raise ForedeckError(Code.GIT_FAILED, message, suggested_command=suggestion)
        if not (request.remote or request.shared):
            return base, None
        if request.remote and request.remote not in git.text("remote").split("\n"):
            raise ForedeckError(Code.VALIDATION, f"{git.folder} has no remote named {request.remote}.", field="remote")
        remote = usual_remote(git, base, request.remote)
        if not git("ls-remote", remote, f"refs/heads/{base}", timeout=120):
            message = f"Tasks start from {base} on {remote}, which has no such branch."
            raise ForedeckError(Code.GIT_FAILED, message, suggested_command=f"git push {remote} {base}")
        return base, remote

    base, remote = await finish_apart(look)
    agent, _ = await call.launch(request.agent, workspace, download=False)
    return Post(agent=agent, workspace=workspace, base=base, remote=remote)


@at_store.of(WorkOnTask)
async def work(request: WorkOnTask, call: Call) -> Finished:
    assignment, post, around = request.assignment, request.assignment.post, call.around
    where = (around.folders, post.workspace, call.caller.env)
    branch = await finish_apart(TaskBranch.find, *where, assignment.branch, post.base, post.remote)
    bench = Bench(branch, assignment.prerequisites, f"{assignment.title}\n\nTask {assignment.task}")

    async def attempt() -> Finished:
        settings, earlier = around.settings.read(), sessions_in(call, branch.worktree)
        for session in earlier:
            await session.stop()
        is_new = await finish_apart(bench.open, settings.worktree_files.split())
        session = await _session(call, assignment, branch.worktree, earlier)
        if is_new or not session.record.has_context:
            set_up_first(session, settings.worktree_setup)
        await call.tell(events.SessionUpdated(session=session.record, session_id=session.record.id))
        async with equipped(session, assignment, request.address, call.caller):
            return await Attempt(
                call.backend, session, bench, assignment, lambda text: call.tell(events.Progress(text=text))
            ).run()

    return await call.services.crews.alone_in(branch.worktree.folder, assignment.task, attempt)


def sessions_in(call: Call, worktree: Worktree) -> list[LiveSession]:
    everyone = call.sessions.by_id.values()
    found = [s for s in everyone if s.record.worktree and s.record.worktree.folder == worktree.folder]
    return sorted(found, key=lambda session: session.record.created_at)


async def _session(call: Call, assignment: Assignment, worktree: Worktree, earlier: list[LiveSession]) -> LiveSession:
    """The same agent goes on in the session that it had, and so remembers its work."""
    post, chosen = assignment.post, choices(assignment.model, None)
    approve = assignment.approve or call.around.settings.read().approve
    if session := next((session for session in reversed(earlier) if session.record.agent == post.agent), None):
        session.link.adopt(call.caller)
        session.journal.update(approve=approve, chosen=session.record.chosen | chosen)
        return session
    session = await new_session(
        call,
        post.agent,
        post.workspace,
        download=False,
        title=assignment.title,
        keeps_title=True,
        origin=f"task {assignment.task}",
        approve=approve,
        chosen=chosen,
    )
    settle_in(session, worktree)
    return session
