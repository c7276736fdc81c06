"""From the flags of a start, or from a stored session, to what is to run."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import cast

from ..agents.names import is_name, runtime_names
from ..agents.preferences import Preferences
from ..agents.store import Agents
from ..commands.sessions import Starting
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.agents import Agent, Choice, DriftPolicy, Resolution
from ..model.phrases import did_you_mean
from ..model.sessions import Binding, Session
from ..runtimes.catalogue import Runtime
from ..runtimes.launch import Launch, anchor, default_agent, find_program, plan, runtime_of
from ..runtimes.programs import program_of
from .terms import Terms


@dataclass(frozen=True)
class Wish:
    """What was given for a start. Preferences fill in the rest."""

    agent: str | None = None
    runtime: str | None = None
    drift: DriftPolicy | None = None
    shared_home: bool = False
    seen: str | None = None
    model: str | None = None

    @classmethod
    def of(cls, request: Starting, agent: str | None, model: str | None = None) -> "Wish":
        return cls(agent, request.runtime, request.drift, request.shared_home, request.seen, model)


@dataclass(frozen=True)
class Chosen:
    resolution: Resolution
    program: str
    """A runtime's name, or a command line."""
    runtime: Runtime
    agent: Agent | None = None
    """None for a plain one."""
    wish: Wish = field(default_factory=Wish)
    terms: Terms = field(default_factory=Terms)

    @property
    def name(self) -> str:
        return self.agent.name if self.agent else self.program

    @property
    def has_boundary(self) -> bool:
        return bool(self.agent and self.runtime.home and not self.wish.shared_home)

    @property
    def binding(self) -> Binding | None:
        agent, wish = self.agent, self.wish
        return agent and Binding(
            uid=agent.uid, runtime=self.program, shared_home=wish.shared_home, model=agent.provider and wish.model
        )

    def plan(self, workspace: str, env: Mapping[str, str], folders: Folders, *, download: bool = False) -> Launch:
        """The runtime alone, with nothing of the agent's."""
        try:
            return plan(self.program, workspace, env, folders, download=download)
        except ForedeckError as error:
            if error.code != Code.RUNTIME_BINARY_MISSING:
                raise
            if self.agent:
                error.details |= {"agent": self.name, "field": "runtime"}
            self.require_known(env, folders)
            raise

    def require_known(self, env: Mapping[str, str], folders: Folders) -> None:
        """A bare word that names nothing at all was most likely meant for an agent."""
        word = self.program
        if not self.agent and is_name(word) and word not in runtime_names(folders) and not find_program(word, env):
            missing = Agents(folders).not_found(word)
            message = f"{missing.message} No runtime, and no program on PATH, has that name either."
            message += did_you_mean(word, runtime_names(folders))
            raise ForedeckError(missing.code, message, **missing.details, field="agent") from None


def choose(wish: Wish, home: str, cwd: str, env: Mapping[str, str], folders: Folders, in_context: str | None) -> Chosen:
    """`home` is the folder whose project's preferences count, and `cwd` the one that typed paths start from."""
    if wish.agent is not None:
        runtime_of(wish.agent)  # It refuses what is empty, or no command line.
    resolution, agent = Preferences(folders).resolve(
        home, agent=wish.agent, runtime=wish.runtime, drift=wish.drift, context_agent=in_context
    )
    if not (program := resolution.runtime.value):
        installed = Choice(value=(program := default_agent(env, folders)), source="installed")
        resolution = resolution.model_copy(update={"agent": installed, "runtime": installed})
    policy = cast("DriftPolicy | None", resolution.drift.value)
    terms = Terms(policy, is_preference=wish.drift is None, seen=wish.seen)
    return Chosen(resolution, anchor(program, cwd), runtime_for(program, folders), agent, wish, terms)


def runtime_for(program: str, folders: Folders) -> Runtime:
    """One that the user added around a known runtime has that one's home, under its own name."""
    known = program_of(program, folders)
    return known.runtime if known else runtime_of(program)


def wish_of(record: Session, folders: Folders) -> Wish:
    """For the agent of a session, under the name that it has now."""
    if not (binding := record.binding):
        return Wish(record.agent)
    if not (agent := Agents(folders).by_uid(binding.uid)):
        message = f"The agent of this session, {record.agent}, has been deleted."
        suggestion = f"foredeck session hand-off --session {record.id} --agent {shlex.quote(binding.runtime)}"
        raise ForedeckError(Code.AGENT_NOT_FOUND, message, name=record.agent, suggested_command=suggestion)
    return Wish(agent.name, binding.runtime, shared_home=binding.shared_home, model=binding.model)


def choose_again(record: Session, folders: Folders, drift: DriftPolicy | None = None) -> Chosen:
    """A plain agent stays what it was, even if a named agent has since been given its name."""
    if not record.binding:
        plain = Choice(value=record.agent, source="flag")
        return Chosen(Resolution(agent=plain, runtime=plain, drift=Choice()), record.agent, runtime_of(record.agent))
    chosen = choose(replace(wish_of(record, folders), drift=drift), record.home, "/", {}, folders, None)
    return replace(chosen, terms=replace(chosen.terms, tolerated=record.binding.kept))
