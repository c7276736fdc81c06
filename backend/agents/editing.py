"""Making, changing and ending agents, for every command that does."""

from itertools import count
from typing import Any

from ..commands.agents import AgentFields, OnConflict
from ..errors import Code, ForedeckError, needs_flag
from ..folders import Folders
from ..library.store import Library
from ..model.agents import Agent, RuntimeChoice
from .equipment import references_to
from .names import check_name, is_command_line, known_runtime
from .preferences import Preferences
from .store import Agents


def changed(agent: Agent, fields: AgentFields, folders: Folders) -> Agent:
    """Each value is checked. Paths in `fields` are already absolute."""
    files = fields.file and list(dict.fromkeys(filter(None, fields.file)))
    update = _given(
        identity=agent.identity.model_copy(update=_given(description=fields.description, role=fields.role)),
        instructions=agent.instructions.model_copy(
            update=_given(system=fields.system, inline=fields.inline, files=files)
        ),
        skills=fields.skill and references_to(fields.skill, "skill", Library(folders).read()),
        mcp=fields.mcp and references_to(fields.mcp, "mcp", Library(folders).read()),
        runtimes=_runtimes(agent, fields, folders),
    )
    if fields.provider is not None:
        update["provider"] = _provider_id(fields.provider, folders)
    if fields.model is not None:
        update["model"] = fields.model or None
    for file in files or ():
        Agents(folders).instruction_file(agent, file)
    return agent.model_copy(update=update)


def add(agent: Agent, on_conflict: OnConflict, folders: Folders) -> Agent:
    agents = Agents(folders)
    if agents.exists(check_name(agent.name, folders)):
        match on_conflict:
            case "cancel":
                raise conflict(agent.name)
            case "skip":
                return agents.get(agent.name)
            case "rename":
                agent = agent.named(free_name(agent.name, agents))
            case "overwrite":
                return agents.save(agent, overwrite=True)
    return agents.save(agent)


def rename(old: str, new: str, folders: Folders) -> Agent:
    (preferences := Preferences(folders)).everywhere()  # A fault in those files must stop this before it starts.
    agent = Agents(folders).rename(old, new)
    preferences.replace_agent(old, new)
    return agent


def delete(name: str, folders: Folders) -> str:
    """Returns the uid that it had."""
    (preferences := Preferences(folders)).everywhere()
    uid = Agents(folders).delete(name)
    preferences.replace_agent(name, None)
    return uid


def free_name(name: str, agents: Agents, taken: frozenset[str] = frozenset()) -> str:
    names = (f"{name[: 62 - len(str(number))]}-{number}" for number in count(1))
    return next(free for free in names if not agents.exists(free) and free not in taken)


def conflict(name: str) -> ForedeckError:
    choices = [
        {"id": "rename", "name": "Keep both"},
        {"id": "overwrite", "name": "Replace it"},
        {"id": "skip", "name": "Keep the one that is there"},
    ]
    message = f"There is already an agent named {name}. --on-conflict takes rename, overwrite or skip."
    return ForedeckError(Code.AGENT_CONFLICT, message, name=name, field="on_conflict", choices=choices)


def runtime_needed() -> ForedeckError:
    return needs_flag("runtime", "An agent needs at least one runtime.", suggested_command="foredeck runtime list")


def _runtimes(agent: Agent, fields: AgentFields, folders: Folders) -> list[RuntimeChoice]:
    names, default = agent.runtime_names, next((c.runtime for c in agent.runtimes if c.default), None)
    if fields.runtime is not None:
        words = (word for typed in fields.runtime for word in ([typed] if is_command_line(typed) else typed.split(",")))
        if not (names := list(dict.fromkeys(known_runtime(word, folders) for word in words if word))):
            raise runtime_needed()
    if fields.default_runtime is not None:
        default = fields.default_runtime and known_runtime(fields.default_runtime, folders, "default_runtime")
        if default and default not in names:
            message = f"--default-runtime must be one of the agent's runtimes: {', '.join(names)}."
            raise ForedeckError(Code.VALIDATION, message, field="default_runtime")
    return [RuntimeChoice(runtime=name, default=name == default) for name in names]


def _provider_id(typed: str, folders: Folders) -> str | None:
    from ..providers.store import Providers

    return Providers(folders).get(typed).id if typed else None


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
