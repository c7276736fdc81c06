"""What ties agents to the skills and MCP servers of the library. Lock the library before the agents."""

from collections.abc import Iterable

from ..errors import Code, ForedeckError
from ..folders import Folders
from ..library.built_in import built_in_skill
from ..library.skills import Skill
from ..library.store import Content, Library, Shelf, kind_of
from ..model.agents import Agent, Reference
from ..model.library import Capability, Kind, McpServer
from ..model.phrases import comma_separated
from .store import Agents


def capabilities_of(agent: Agent, shelf: Shelf) -> list[Capability]:
    """Those that the library still has."""
    found = (shelf.find(reference.id, reference.kind) for reference in agent.references)
    return list({capability.id: capability for capability in found if capability}.values())


def missing_from(agent: Agent, shelf: Shelf) -> list[str]:
    return [reference.id for reference in agent.references if not shelf.find(reference.id, reference.kind)]


def references_to(typed: Iterable[str], kind: Kind, shelf: Shelf) -> list[Reference]:
    """From ids and names, which commas may join."""
    chosen: dict[str, Capability] = {}
    for word in comma_separated(typed):
        if kind == "skill" and not shelf.find(word, kind) and built_in_skill(word):
            continue  # Every agent has it.
        capability = shelf.get(word, kind)
        if (other := chosen.setdefault(capability.deliver_as, capability)).id != capability.id:
            message = f"A runtime would know both {other.name} and {capability.name} as {other.deliver_as}. Choose one."
            raise ForedeckError(Code.VALIDATION, message, field=kind)
    return [Reference(id=capability.id, kind=kind) for capability in chosen.values()]


def users(folders: Folders, shelf: Shelf) -> dict[str, list[str]]:
    """The names of the agents that have each capability, by its id."""
    found: dict[str, list[str]] = {}
    for agent in Agents(folders).all()[0]:
        for capability in capabilities_of(agent, shelf):
            found.setdefault(capability.id, []).append(agent.name)
    return found


def users_of(folders: Folders, capability: Capability) -> list[str]:
    return users(folders, Library(folders).read()).get(capability.id, [])


def remove_capability(folders: Folders, capability: Capability, *, force: bool = False) -> None:
    """With `force`, the agents that have it lose it."""
    with Library(folders).edit() as draft:
        if (names := users(folders, draft).get(capability.id, [])) and not force:
            hint = f"{capability.name} is used by {', '.join(names)}."
            message = f"{hint} With force, they lose it."
            raise ForedeckError(
                Code.CAPABILITY_IN_USE, message, field="force", hint=hint, id=capability.id, agents=names
            )
        for name in names:
            Agents(folders).edit(name, lambda agent: _swapped(agent, draft, capability, None))
        draft.remove(capability.id)


def give_skill(folders: Folders, agent: str, name: str, skill: Skill) -> Capability:
    return _give(folders, agent, name, skill)


def give_server(folders: Folders, agent: str, server: McpServer) -> Capability:
    return _give(folders, agent, server.name, server)


def take_away(folders: Folders, agent: str, kind: Kind, name: str) -> None:
    """By the name that a runtime knows. It stays in the library."""
    agents, shelf = Agents(folders), Library(folders).read()
    if held := _held(agents.get(agent), shelf, kind, name):
        agents.edit(agent, lambda current: _swapped(current, shelf, held, None))


def _give(folders: Folders, agent: str, name: str, content: Content) -> Capability:
    """In place of what the agent has under that name. No other agent sees a change."""
    agents, library = Agents(folders), Library(folders)
    with library.edit() as draft:
        held = _held(agents.get(agent), draft, kind_of(content), name)
        if held and users(folders, draft)[held.id] == [agent]:
            return draft.put(held.name, content, replace=True, source="drift", import_from=agent)
        given = draft.twin(name, content) or draft.put_beside(name, content, source="drift", import_from=agent)
    agents.edit(agent, lambda current: _swapped(current, library.read(), held, given))
    return given


def _held(agent: Agent, shelf: Shelf, kind: Kind, name: str) -> Capability | None:
    return next((c for c in capabilities_of(agent, shelf) if (c.kind, c.deliver_as) == (kind, name)), None)


def _swapped(agent: Agent, shelf: Shelf, old: Capability | None, new: Capability | None) -> Agent:
    kept = [ref for ref in agent.references if not old or shelf.find(ref.id, ref.kind) != old]
    return agent.equipped([*kept, Reference(id=new.id, kind=new.kind)] if new else kept)
