"""Agents as a list shows them, each with what is wrong with it."""

import os
from contextlib import suppress

from ..errors import ForedeckError
from ..folders import Folders
from ..library.store import Library, Shelf
from ..model.agents import Agent, AgentSummary
from ..runtimes.programs import runtime_names
from .equipment import missing_from
from .names import is_command_line, runtime_name
from .store import Agents


class Overview:
    def __init__(self, folders: Folders) -> None:
        self._agents, self._runtimes = Agents(folders), runtime_names(folders)
        self._shelf: Shelf | None = None
        with suppress(ForedeckError):  # The library's own commands report that.
            self._shelf = Library(folders).read()

    def summaries(self) -> list[AgentSummary]:
        agents, broken = self._agents.all()
        faulty = [AgentSummary(id=name, name=name, problem=problem) for name, problem in broken]
        return sorted([*map(self._summary, agents), *faulty], key=lambda summary: summary.name)

    def problems(self, agent: Agent) -> list[str]:
        unknown = (name for name in agent.runtime_names if name not in self._runtimes and not is_command_line(name))
        lost = (file for file in agent.instructions.files if not os.path.isfile(self._agents.instruction_path(file)))
        return [
            *([f"A runtime has this name, so rename {agent.name}."] * (runtime_name(agent.name) in self._runtimes)),
            *(f"The library has no {id}." for id in (missing_from(agent, self._shelf) if self._shelf else ())),
            *(f"There is no runtime named {name}." for name in unknown),
            *(f"There is no file {file}." for file in lost),
        ]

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
