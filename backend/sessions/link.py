"""A session's agent process: started when a prompt needs it, resumed, set up, and stopped."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from ..acp.agent import Agent, Opening
from ..caller import Caller
from ..errors import Code, ForedeckError
from ..model.agents import DriftPolicy
from ..model.sessions import Option
from ..runtimes.launch import Launch
from ..store import queries
from .client import SessionClient
from .fitting import Fitting
from .journal import Journal
from .options import Options
from .stored_secrets import learn_stored_secrets

_REPLAY_QUIET_SECONDS = 0.25
_CLOSE_SECONDS = 1

Rest = Literal["idle", "stopped", "crashed", "needs_login"]


class Link:
    def __init__(
        self, journal: Journal, make_room: Callable[[], Awaitable[None]], on_tool_call: Callable[[], None]
    ) -> None:
        state = journal.record.state
        self.rest: Rest = state if state in ("stopped", "crashed", "needs_login") else "idle"
        """The session's state when nothing is going on."""
        self.caller: Caller | None = None
        """Whose environment the agent gets: the session's creator, or after a restart whoever needs it first."""
        self.opening: tuple[Opening, str | None] = ("new", None)
        self.phase: Literal["down", "queued", "starting", "up"] = "down"
        self.agent: Agent | None = None
        self.context_lost = False
        self.prepare: Callable[[], Awaitable[None]] | None = None
        """What must succeed, once, before the agent first starts."""
        self.fitting = Fitting(journal)
        self._journal = journal
        self._around = journal.around
        self._make_room = make_room
        self._on_tool_call = on_tool_call
        self._client: SessionClient | None = None
        self._waking: asyncio.Task[Agent] | None = None
        self._leaving: asyncio.Task[None] | None = None

    @property
    def client(self) -> SessionClient:
        """Made on first use: most stored sessions are never opened again."""
        if not self._client:
            self._client = SessionClient(self._journal, lambda: self.fitting.env, self._on_tool_call)
        return self._client

    async def launch(self, drift: DriftPolicy | None = None) -> Launch:
        assert self.caller
        return await self.fitting.renew(self.caller, drift)

    async def require_no_drift(self) -> None:
        """Before a prompt is queued, while someone can still be asked. Any other failure is the turn's to report."""
        if self._journal.record.binding and self.phase == "down":
            try:
                await self.launch()
            except ForedeckError as error:
                if error.code.startswith("DRIFT_"):
                    raise

    def adopt(self, caller: Caller, launch: Launch | None = None) -> None:
        """After a failure, the newest caller's environment is tried: it may hold the key that was missing."""
        if not self.caller or (self.rest in ("crashed", "needs_login") and self.phase == "down"):
            self.caller, self.fitting.plain = caller, launch

    def move(self, workspace: str) -> None:
        assert self.fitting.plain
        self.fitting.plain = replace(self.fitting.plain, cwd=workspace)

    async def options(self) -> Options:
        """For an agent that is down, those of its last run. One that has never run is started, to say what it has."""
        options = self.client.options
        if self.phase == "down" and not options.all:
            options.all = await self._around.database.run(queries.options, self._journal.record.id) or options.all
        if self._waking or not (options.all or self._journal.record.remote_id):
            await self.wake()
        return options

    async def set_option(self, key: str, value: str) -> Option:
        return await (await self.options()).set(key, value, self.agent)

    def start(self) -> asyncio.Task[Agent]:
        if not self._waking:
            self.phase = "starting"
            self._waking = asyncio.create_task(self._wake())
            self._waking.add_done_callback(lambda task: task.cancelled() or task.exception())
            self._journal.update()
        return self._waking

    async def wake(self) -> Agent:
        """The agent, ready for a prompt. The start goes on if this caller stops waiting."""
        await asyncio.wait([waking := self.start()])
        if waking.cancelled():
            raise ForedeckError(Code.CANCELLED, "The session was stopped while its agent started.")
        return waking.result()

    async def connect(self, drift: DriftPolicy | None = None) -> Agent:
        """A new process that has no conversation yet."""
        launch = await self.launch(drift)
        await asyncio.to_thread(learn_stored_secrets, self._around.folders)
        return await Agent.start(
            launch, self._around.children, self.client, self._around.settings.current().start_seconds
        )

    async def doze(self) -> None:
        """A stop that no one asked for, so it leaves what the agent set running for the user."""
        if self.agent:
            self.agent.connection.spare_detached()
        await self.sleep()

    async def sleep(self, rest: Rest | None = None, *, gently: bool = True) -> None:
        waking, agent = self._waking, self.agent
        self._waking, self.agent, self.rest = None, None, rest or self.rest
        if waking:
            self._leaving = asyncio.create_task(self._leave(waking, agent, gently, self._leaving))
        self._set_phase("down")
        if self._leaving:
            await asyncio.shield(self._leaving)

    async def _leave(
        self, waking: asyncio.Task[Agent], agent: Agent | None, gently: bool, earlier: asyncio.Task[None] | None
    ) -> None:
        waking.cancel()
        await asyncio.wait(filter(None, (waking, earlier)))
        self._around.inbox.cancel(self._journal.record.id, "The agent stopped.")
        if agent:
            if gently and agent.offers("close") and not agent.connection.ended.is_set():
                with suppress(ForedeckError):
                    await agent.connection.request(
                        "session/close", {"sessionId": self._journal.record.remote_id}, _CLOSE_SECONDS
                    )
            await agent.connection.close(gently=gently)
        await self.client.terminals.release_all()
        self.client.calls.close_open(forget=True)

    async def _wake(self) -> Agent:
        agent = None
        try:
            if self._leaving:
                await asyncio.shield(self._leaving)
            await self._make_room()
            self._set_phase("starting")
            if self.prepare:
                await self.prepare()
                self.prepare = None
            self._around.background.start(self._around.checkpoints.warm_up(self._journal.record.workspace))
            self.client.options.reset()
            agent = await self.connect()
            self.client.updates.runtime = agent.runtime
            await self._open(agent)
            await self._set_up(agent)
        except BaseException as error:
            if agent:
                await agent.connection.close(gently=False)
            if isinstance(error, Exception):
                raise self._failed_to_start(error) from error
            raise
        self.agent, self.rest, self.client.options.settled = agent, "idle", True
        self.client.updates.heard_at = time.monotonic()
        self._set_phase("up", can_steer=agent.can_steer)
        self._around.background.start(self._watch(agent))
        return agent

    def wait_in_line(self) -> None:
        self._set_phase("queued")

    def _set_phase(self, phase: Literal["down", "queued", "starting", "up"], **changes: bool) -> None:
        self.phase = phase
        self._journal.update(**changes)

    def _failed_to_start(self, cause: Exception) -> ForedeckError:
        error = self.explain(ForedeckError.of(cause))
        if asyncio.current_task() is self._waking:
            self._waking, self.fitting.plain = None, None
            self.rest = "needs_login" if error.code == Code.AUTH_REQUIRED else "crashed"
            if not self._journal.turn:
                self._journal.notice("error", error.message)
            self._set_phase("down")
        return error

    def explain(self, error: ForedeckError) -> ForedeckError:
        return self.fitting.explain(error, self.client.updates.runtime)

    async def _open(self, agent: Agent) -> None:
        record, updates = self._journal.record, self.client.updates
        how, source = self.opening
        if record.has_context and record.remote_id:
            updates.history = "skip"
            if await self._resume(agent, record.remote_id):
                return
            how, source = "new", None
        updates.history = "live" if how == "new" else "import" if how == "load" else "skip"
        await self._open_as(agent, how, source)
        self.client.calls.close_open()
        self.opening = ("new", None)
        self.fitting.forget_briefing()
        self._journal.update(has_context=how != "new")

    async def _resume(self, agent: Agent, remote_id: str) -> bool:
        why = "It cannot resume a conversation."
        for how in ("resume", "load"):
            if agent.offers(how):
                try:
                    await self._open_as(agent, how, remote_id)
                    return True
                except ForedeckError as error:
                    if error.code not in (Code.AGENT_ERROR, Code.AGENT_UNSUPPORTED):
                        raise
                    why = f"Resuming failed ({error.message})."
        self.context_lost = True
        self._journal.notice("warning", f"The agent has lost its context and remembers nothing above this line. {why}")
        return False

    async def _open_as(self, agent: Agent, how: Opening, source: str | None) -> None:
        remote_id, state = await agent.open_session(how, source, await self.fitting.opening(agent))
        updates = self.client.updates
        if how == "load" and agent.runtime.replays_late:
            updates.heard_at = time.monotonic()
            while (quiet := time.monotonic() - updates.heard_at) < _REPLAY_QUIET_SECONDS:
                await asyncio.sleep(_REPLAY_QUIET_SECONDS - quiet)
        self._journal.update(remote_id=remote_id)
        self.client.options.absorb(state)

    async def _set_up(self, agent: Agent) -> None:
        """The model first, as it decides which options there are; the mode last, as a model can reset it."""
        options, chosen = self.client.options, dict(self._journal.record.chosen)
        mode = chosen.pop("mode", agent.runtime.asking_mode)
        if "model" in chosen:
            await options.set("model", chosen.pop("model"), agent)
        for key, value in chosen.items():
            try:
                await options.set(key, value, agent)
            except ForedeckError as error:
                self._journal.notice("warning", f"{key} could not be set to {value} again. {error.message}")
        if mode is not None:
            try:
                await options.set("mode", mode, agent)
            except ForedeckError as error:
                if mode != agent.runtime.asking_mode or error.code == Code.RUNTIME_PROCESS_FAILURE:
                    raise
                message = f"{agent.runtime.name} could not be made to ask first, so nothing was sent. {error.message}"
                raise ForedeckError(
                    Code.ASKING_MODE_UNAVAILABLE, message, runtime=agent.runtime.name, mode=mode
                ) from None

    async def _watch(self, agent: Agent) -> None:
        await agent.connection.ended.wait()
        if self.agent is agent:
            if not (self._journal.turn and self._journal.turn.sent):  # A turn reports it as its own failure.
                self._journal.notice("error", agent.connection.why_it_ended().message)
            await self.sleep("crashed", gently=False)
