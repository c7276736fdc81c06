"""What the handler of a command that needs the store is given."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from ..adapter.base import Backend
from ..boundaries.choosing import Chosen, Wish, choose
from ..caller import Caller
from ..commands.base import is_text
from ..config.context import ContextFile
from ..crew.crews import Crews
from ..cron.scheduler import Scheduler
from ..daemon.lifetime import Lifetime
from ..errors import Code, ForedeckError
from ..forwards.registry import Forwards
from ..model.context import Context
from ..model.events import OnEvents
from ..runtimes.environment import environment_for
from ..runtimes.launch import Launch
from ..sessions.attention import Attention
from ..sessions.live import LiveSession
from ..sessions.registry import Sessions
from ..sessions.surroundings import Surroundings
from ..store.search import SearchIndex
from ..terminals.registry import Terminals
from .dispatch import Handlers, Telling

T = TypeVar("T")


@dataclass(frozen=True)
class Services:
    around: Surroundings
    sessions: Sessions
    contexts: ContextFile
    attention: Attention
    lifetime: Lifetime
    search: SearchIndex
    terminals: Terminals
    forwards: Forwards
    scheduler: Scheduler
    crews: Crews


@dataclass(frozen=True)
class Call(Telling):
    services: Services
    caller: Caller
    on_events: OnEvents | None
    backend: Backend
    """For further commands, as the same caller."""

    @property
    def around(self) -> Surroundings:
        return self.services.around

    @property
    def sessions(self) -> Sessions:
        return self.services.sessions

    @property
    def context(self) -> Context:
        return self.services.contexts.of(self.caller)

    def workspace(self, flag: str | None) -> str:
        if not is_text(folder := self.caller.path(flag or self.context.folder)):
            raise ForedeckError(Code.VALIDATION, "The workspace's path is not UTF-8 text.", field="workspace")
        return folder

    def session(self, flag: str | None) -> LiveSession:
        """The one named; else the one in use in this project; else the workspace's only live one."""
        if flag is not None:
            return self.sessions.get(flag)
        if not (in_use := self.context.session):
            return self.sessions.only_one_at(self.workspace(None))
        if session := self.sessions.named(in_use):
            return session
        # To fall back would send a prompt to a session that no one chose.
        message, suggestion = f"The session in use, {in_use}, does not exist.", "foredeck context use --session ''"
        raise ForedeckError(Code.SESSION_NOT_FOUND, message, field="session", suggested_command=suggestion)

    def own_session(self, flag: str | None) -> LiveSession:
        """For a command that may start the session's agent."""
        session = self.session(flag)
        session.link.adopt(self.caller)
        return session

    async def choose(self, wish: Wish, workspace: str) -> tuple[Chosen, dict[str, str]]:
        """What is to run there, and the environment that it gets."""
        env, home = await environment_for(self.caller, workspace), self.sessions.home_of(workspace)
        given = (home, self.caller.path("."), env, self.around.folders, self.context.agent)
        return await asyncio.to_thread(choose, wish, *given), env

    async def plan(self, wish: Wish, workspace: str, *, download: bool) -> tuple[Chosen, Launch]:
        """The runtime is found and the workspace is trusted, but no boundary is written yet."""
        chosen, env = await self.choose(wish, workspace)
        launch = chosen.plan(workspace, env, self.around.folders, download=download)
        await asyncio.to_thread(self.around.trust.require, workspace, self.sessions.home_of(workspace), launch.runtime)
        return chosen, launch

    async def launch(self, agent: str | None, workspace: str, *, download: bool) -> tuple[str, Launch]:
        """The agent as a session records it, and how to start its runtime."""
        chosen, launch = await self.plan(Wish(agent), workspace, download=download)
        return chosen.name, launch

    async def trust(self, workspace: str) -> None:
        """For --trust."""
        trust, home = self.around.trust, self.sessions.home_of(workspace)
        await asyncio.to_thread(lambda: trust.agree(home, trust.untrusted(workspace, home)))

    async def showing(self, session_id: str, since: int, work: Coroutine[Any, Any, T]) -> T:
        """The result of the work. A caller that streams gets the session's events meanwhile, to the last one."""
        if not self.on_events:
            return await work
        log, task, end = self.around.log, asyncio.create_task(work), asyncio.Future[int]()
        task.add_done_callback(lambda _: end.set_result(log.seq))
        try:
            async for batch in log.follow(since, session_id, end):
                await self.on_events(batch)
            return await task
        finally:
            task.cancel()


at_store = Handlers[Call]()
