"""A team from its start to its stop: its workers, and the upkeep of their board."""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from functools import partial

from ..adapter.base import Backend
from ..background import end
from ..board.board import Board
from ..board.upkeep import Upkeep
from ..board.worker import WorkerLoop
from ..errors import Code, ForedeckError
from ..model.base import now
from ..model.board import Worker
from ..model.crew import Member, Team
from ..pulse import Pulse
from .executor import AgentExecutor, agent_executor

Opening = AbstractAsyncContextManager[Board]

_UPKEEP_SECONDS = 30

logger = logging.getLogger(__name__)


class Shift:
    def __init__(self, team: Team, changed: Pulse) -> None:
        self._team = team
        self._changed = changed
        self._board: Board | None = None
        self._executors: dict[str, AgentExecutor] = {}
        self._problems: dict[str, str] = {}
        self._running: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._running and not self._running.done())

    async def start(self, backend: Backend, opening: Opening, workspace: str, model: str | None = None) -> None:
        """Either every member starts, or none does."""
        ready = asyncio.Future[None]()
        self._running = asyncio.create_task(self._run(backend, opening, workspace, model, ready))
        self._running.add_done_callback(lambda _: self._changed.notify())
        await asyncio.wait((self._running, ready), return_when=asyncio.FIRST_COMPLETED)
        if self._running.cancelled():
            raise ForedeckError(Code.CANCELLED, f"{self._team.id} was stopped while it started.")
        if not ready.done():
            self._running.result()

    async def stop(self) -> None:
        if self._running:
            await end(self._running)

    async def take_goal(self, goal: str) -> None:
        assert self._board
        task = await self._board.create(goal, role=self._team.goal_role, priority="high")
        self._team = self._team.model_copy(update={"goal": task.id})

    def status(self) -> Team:
        members = [self._status_of(member) for member in self._team.members]
        return self._team.model_copy(update={"members": members, "running": self.is_running})

    def _status_of(self, member: Member) -> Member:
        executor, problem = self._executors.get(member.id), self._problems.get(member.id)
        run = executor and executor.run
        health = {"running": self.is_running and not problem, "problem": problem}
        doing = {"task": run.task.id, "session_id": run.task.work and run.task.work.session} if run else {}
        return member.model_copy(update=health | doing)

    async def _run(
        self, backend: Backend, opening: Opening, workspace: str, model: str | None, ready: asyncio.Future[None]
    ) -> None:
        team, slots = self._team, asyncio.Semaphore(self._team.wip or len(self._team.members))
        async with AsyncExitStack() as closing:
            board = await closing.enter_async_context(opening)
            hire, loops = partial(agent_executor, backend, board), list[WorkerLoop]()
            for member in team.members:
                executor = self._executors[member.id] = await hire(
                    member.agent, workspace=workspace, approve=team.approve, model=model, remote=team.remote
                )
                executor.team = team if team.saved else None
                roles = list(dict.fromkeys([*member.roles, *[team.goal_role] * member.is_lead]))
                worker = Worker(id=member.id, capabilities=roles, agent=member.agent, team=team.id)
                loops.append(WorkerLoop(board, worker, executor, slots=slots))
            try:
                for loop in loops:
                    await loop.register()
            except BaseException:
                await asyncio.gather(*(loop.sign_off() for loop in loops if loop.worker.pid))
                raise
            self._board = board
            self._team = team.model_copy(
                update={"started_at": now(), "workspace": workspace, "board": board.store.name}
            )
            closing.push_async_callback(end, asyncio.create_task(Upkeep(board).run(_UPKEEP_SECONDS)))
            async with asyncio.TaskGroup() as workers:
                for loop in loops:
                    workers.create_task(self._work(loop))
                ready.set_result(None)

    async def _work(self, loop: WorkerLoop) -> None:
        """A member that cannot go on does not stop the others."""
        try:
            await loop.work()
        except Exception as error:
            self._problems[loop.worker.id] = ForedeckError.logged(error, logger, f"Worker {loop.worker.id}").message
