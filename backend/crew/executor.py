"""Does a worker's tasks with an agent, through any backend: for `worker --agent` and for teams alike."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from ..adapter.base import Backend
from ..board.board import Board
from ..board.worker import Failure, Result, Run
from ..commands.task_work import TakePost, WorkOnTask
from ..errors import Code, ForedeckError
from ..model.base import now
from ..model.board import Task, Work
from ..model.crew import Assignment, Post, Prerequisite, Team
from ..model.events import Event
from ..model.phrases import headline
from ..model.sessions import Approve
from . import briefs
from .branches import branch_name

_NOT_THE_TASKS = {
    *(Code.AUTH_REQUIRED, Code.ASKING_MODE_UNAVAILABLE, Code.OPTION_UNAVAILABLE, Code.CONFIG_INVALID),
    *(Code.RUNTIME_MISSING, Code.RUNTIME_BINARY_MISSING, Code.RUNTIME_NOT_FOUND, Code.RUNTIME_AMBIGUOUS),
    *(Code.AGENT_NOT_FOUND, Code.DRIFT_DETECTED, Code.PROVIDER_NOT_FOUND, Code.PROVIDER_FAILED),
    *(Code.DAEMON_UNAVAILABLE, Code.DAEMON_OUTDATED, Code.STORE_TOO_NEW),
}
"""Every task would fail with one of these, so the worker stops instead."""


async def agent_executor(
    backend: Backend,
    board: Board,
    agent: str | None,
    *,
    workspace: str | None = None,
    approve: Approve | None = None,
    model: str | None = None,
    remote: str | None = None,
) -> "AgentExecutor":
    """It refuses, before any task is claimed, an agent or a workspace with which none could be done."""
    shared = "://" in board.store.address
    post = await backend.call(TakePost(agent=agent, workspace=workspace, remote=remote, shared=shared))
    return AgentExecutor(backend, post, approve, model)


@dataclass
class AgentExecutor:
    backend: Backend
    post: Post
    approve: Approve | None
    model: str | None
    team: Team | None = None
    run: Run | None = None
    """The one under way."""
    _started: datetime = field(default_factory=now)
    _last_message: int = 0

    async def __call__(self, run: Run) -> Result | Failure:
        self.run = run
        try:
            return await self._do(run)
        except ForedeckError as error:
            if error.code in _NOT_THE_TASKS:
                return Failure(error.message, stops_worker=error)
            return Failure(error.message, error.details.get("text"), retry=not error.details.get("final"))
        finally:
            self.run = None

    async def _do(self, run: Run) -> Result:
        assignment = await self._assignment(run)
        post = assignment.post

        async def note(**changes: object) -> None:
            await run.update_work((run.task.work or Work()).model_copy(update=changes))

        async def follow(batch: list[Event]) -> None:
            for event in batch:
                if event.type == "progress":
                    await run.log(event.text)
                elif event.type == "session_updated" and (worktree := event.session.worktree):
                    await note(
                        session=event.session.id,
                        repository=worktree.origin,
                        folder=worktree.folder,
                        branch=worktree.branch,
                        base=post.base,
                        remote=post.remote,
                    )
                    await run.log(f"session {event.session.id} works on {worktree.branch}")

        done = await self.backend.stream(WorkOnTask(assignment=assignment, address=run.board.store.address), follow)
        await note(branch=done.commit and assignment.branch, commit=done.commit, start=done.start, comments=[])
        return Result(done.text)

    async def _assignment(self, run: Run) -> Assignment:
        task, board, work = run.task, run.board, run.task.work or Work()
        earlier = [await board.get(id) for id in task.after]
        plans = bool(self.team and task.role == self.team.goal_role)
        messages = await board.messages(run.worker.id, self._last_message)
        self._last_message = messages[-1].id if messages else self._last_message
        recent = [message for message in messages if message.at >= min(self._started, task.created_at)]
        return Assignment(
            task=task.id,
            title=headline(task.description, 72),
            brief=briefs.brief(task, run.worker.id, self.team, earlier, recent, plans=plans),
            check=task.check,
            branch=branch_name(task.id, str(int(task.created_at.timestamp() * 1000))),
            prerequisites=await _work_of(board, earlier),
            post=self.post.model_copy(update={"base": (work.branch and work.base) or self.post.base}),
            worker=run.worker.id,
            approve=self.approve,
            model=self.model,
            plans=plans,
        )


async def _work_of(board: Board, tasks: list[Task]) -> list[Prerequisite]:
    """A branch holds the work of its own prerequisites. A task that changed nothing has none, so its are followed."""
    found, unseen, seen = list[Prerequisite](), list(tasks), {task.id for task in tasks}
    while unseen:
        if (work := (task := unseen.pop(0)).work) and work.branch and work.commit:
            found.append(Prerequisite(id=task.id, branch=work.branch, commit=work.commit))
            continue
        for id in set(task.after) - seen:
            seen.add(id)
            with suppress(ForedeckError):
                unseen.append(await board.get(id))
    return found
