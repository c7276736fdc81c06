"""Agents as a list shows them, each with what is wrong with it."""

import os
from contextlib import suppress
from functools import cached_property
from hashlib import sha256

from ..config.cached import keep, recall
from ..errors import ForedeckError
from ..folders import Folders
from ..library.store import Library, Shelf
from ..model.agents import Agent, AgentSummary
from ..model.base import Model
from ..runtimes.programs import runtime_names
from .equipment import missing_from
from .names import is_command_line, runtime_name
from .store import Agents


class _Listed(Model):
    summaries: list[AgentSummary]
    files: dict[str, bool]
    """Whether each file of instructions was there."""


class Overview:
    def __init__(self, folders: Folders) -> None:
        self._agents, self._library, self._runtimes = Agents(folders), Library(folders), runtime_names(folders)
        self._cache = os.path.join(folders.cache, "agents", "_list")  # No agent can have that name.

    def summaries(self) -> list[AgentSummary]:
        """While nothing that they rest on has changed, neither the agents nor the library is read."""
        if not (stamps := self._agents.stamps()):
            return []
        key = sha256(repr((stamps, self._library.stamp(), list(self._runtimes))).encode()).hexdigest()
        listed = recall(self._cache, key, _Listed)
        if not listed or any(self._has(file) != was for file, was in listed.files.items()):
            agents, broken = self._agents.all()
            files = {file: self._has(file) for agent in agents for file in agent.instructions.files}
            found = [*map(self._summary, agents), *(AgentSummary(id=n, name=n, problem=why) for n, why in broken)]
            listed = _Listed(summaries=sorted(found, key=lambda summary: summary.name), files=files)
            if not broken:  # What is wrong with one may pass with no change to the file.
                keep(self._cache, key, listed)
        return listed.summaries

    def problems(self, agent: Agent) -> list[str]:
        unknown = (name for name in agent.runtime_names if name not in self._runtimes and not is_command_line(name))
        lost = (file for file in agent.instructions.files if not self._has(file))
        return [
            *([f"A runtime has this name, so rename {agent.name}."] * (runtime_name(agent.name) in self._runtimes)),
            *(f"The library has no {id}." for id in (missing_from(agent, self._shelf) if self._shelf else ())),
            *(f"There is no runtime named {name}." for name in unknown),
            *(f"There is no file {file}." for file in lost),
        ]

    @cached_property
    def _shelf(self) -> Shelf | None:
        with suppress(ForedeckError):  # The library's own commands report that.
            return self._library.read()
        return None

    def _has(self, file: str) -> bool:
        return os.path.isfile(self._agents.instruction_path(file))

    def _summary(self, agent: Agent) -> AgentSummary:
        return AgentSummary(
            id=agent.name,
            name=agent.name,
            description=agent.identity.description,
            role=agent.identity.role,
            runtimes=agent.runtime_names,
            default_runtime=agent.default_runtime,
            skill_count=len(agent.skills),
            mcp_count=len(agent.mcp),
            provider=agent.provider,
            model=agent.model,
            enabled=agent.enabled,
            problem=" ".join(self.problems(agent)[:3]) or None,
        )
