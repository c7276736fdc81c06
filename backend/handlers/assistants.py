import re
from asyncio import to_thread
from contextlib import suppress

from ..agents import editing
from ..agents.names import check_name, is_command_line, known_runtime, runtime_name
from ..agents.store import Agents
from ..commands import assistants as commands
from ..commands.agents import AgentFields
from ..commands.assistants import Assistant, AssistantText
from ..errors import Code, ForedeckError, missing
from ..folders import Folders
from ..library.store import Library
from ..model.agents import Agent, Identity
from ..model.base import Change, Page
from ..model.secrets import hidden
from ..runtimes.programs import runtime_names
from .agents import anchored
from .call import Call, at_store

_NOTE = "New sessions get this. One that is running keeps what it started with."


@at_store.of(commands.ListAssistants)
async def list_assistants(request: commands.ListAssistants, call: Call) -> Page[Assistant]:
    def work() -> list[Assistant]:
        agents, broken = Agents(folders := call.around.folders).all()
        faulty = [Assistant(id=name, name=name, problem=problem) for name, problem in broken]
        return [*(_assistant(agent, folders) for agent in agents), *faulty]

    return request.paged(await to_thread(work))


@at_store.of(commands.GetAssistant)
async def get_assistant(request: commands.GetAssistant, call: Call) -> Assistant:
    def work() -> Assistant:
        if plain := _plain(request, folders := call.around.folders):
            return Assistant(id=plain, name=plain, agent_id=plain, runtimes=[plain], builtin=True)
        return _assistant(_selected(request, folders), folders)

    return await to_thread(work)


@at_store.of(commands.CreateAssistant)
async def create(request: commands.CreateAssistant, call: Call) -> Change[Assistant]:
    return Change[Assistant](after=await to_thread(_create, request, call))


@at_store.of(commands.ImportAssistants)
async def import_assistants(request: commands.ImportAssistants, call: Call) -> commands.AssistantsImported:
    imported, skipped = list[Assistant](), list[commands.NotImported]()
    for new in request.assistants if isinstance(request.assistants, list) else [request.assistants]:
        try:
            imported.append(await to_thread(_create, new, call))
        except ForedeckError as error:
            skipped.append(commands.NotImported(id=new.name, code=error.code, reason=error.message))
    return commands.AssistantsImported(imported=imported, skipped=skipped)


@at_store.of(commands.UpdateAssistant)
async def update(request: commands.UpdateAssistant, call: Call) -> Change[Assistant]:
    def work() -> Change[Assistant]:
        agent = before = _selected(request, folders := call.around.folders)
        _changed(before, request, call)  # A bad field must be found before the rename.
        if request.name is not None and _as_name(request.name) != before.name:
            agent = editing.rename(before.name, _as_name(request.name), folders)
        agent = Agents(folders).edit(agent.name, lambda current: _changed(current, request, call))
        return Change[Assistant](before=_assistant(before, folders), after=_assistant(agent, folders))

    return await to_thread(work)


@at_store.of(commands.SetAssistantState)
async def set_state(request: commands.SetAssistantState, call: Call) -> Change[Assistant]:
    if request.enabled is None:
        raise missing("Give `enabled` as true or false.", "enabled")

    def work() -> Change[Assistant]:
        before = _selected(request, folders := call.around.folders)
        after = Agents(folders).edit(before.name, lambda agent: agent.model_copy(update={"enabled": request.enabled}))
        return Change[Assistant](before=_assistant(before, folders), after=_assistant(after, folders))

    return await to_thread(work)


@at_store.of(commands.DeleteAssistant)
async def delete(request: commands.DeleteAssistant, call: Call) -> Change[Assistant]:
    def work() -> Change[Assistant]:
        name = _name(request, folders := call.around.folders)
        before = Assistant(id=name, name=name)
        with suppress(ForedeckError):  # A broken file can be deleted too.
            before = _assistant(Agents(folders).get(name), folders)
        editing.delete(name, folders)
        return Change[Assistant](before=before)

    return await to_thread(work)


async def read_text(request: commands.Selected, call: Call) -> AssistantText:
    def work() -> AssistantText:
        if plain := _plain(request, folders := call.around.folders):
            return AssistantText(id=plain, content="")
        agent = _selected(request, folders)
        return AssistantText(id=agent.name, content=getattr(agent.instructions, _part(request)))

    return await to_thread(work)


async def write_text(request: commands.Selected, call: Call) -> Change[AssistantText]:
    def text(agent: Agent, note: str | None = None) -> AssistantText:
        return AssistantText(id=agent.name, content=hidden(getattr(agent.instructions, _part(request))), note=note)

    def work() -> Change[AssistantText]:
        before = _selected(request, folders := call.around.folders)
        fields = AgentFields.model_validate({_part(request): getattr(request, "content", "")})
        after = Agents(folders).edit(before.name, lambda agent: editing.changed(agent, fields, folders))
        return Change[AssistantText](before=text(before), after=text(after, _NOTE))

    return await to_thread(work)


for _command in (commands.ReadRule, commands.ReadSkillText):
    at_store.of(_command)(read_text)
for _command in (commands.WriteRule, commands.DeleteRule, commands.WriteSkillText, commands.DeleteSkillText):
    at_store.of(_command)(write_text)


def _part(request: commands.Selected) -> str:
    return "system" if isinstance(request, commands.ReadRule | commands.WriteRule | commands.DeleteRule) else "inline"


def _plain(request: commands.Selected, folders: Folders) -> str | None:
    name = runtime_name(request.assistant_id)
    return name if name in runtime_names(folders) or is_command_line(name) else None


def _name(request: commands.Selected, folders: Folders) -> str:
    if plain := _plain(request, folders):
        message = f"{plain} is a plain runtime, and only a named agent can be changed. Make one that runs on it."
        suggestion = "foredeck config assistants create --help"
        raise ForedeckError(Code.AGENT_NOT_FOUND, message, name=plain, suggested_command=suggestion)
    return Agents(folders).current_name(request.assistant_id)


def _selected(request: commands.Selected, folders: Folders) -> Agent:
    return Agents(folders).get(_name(request, folders))


def _as_name(title: str) -> str:
    return re.sub(r"[\s_]+", "-", title.strip().lower())


def _create(new: commands.NewAssistant, call: Call) -> Assistant:
    blank = Agent(identity=Identity(name=check_name(_as_name(new.name), folders := call.around.folders)))
    agent = editing.changed(_changed(blank, new, call), AgentFields(system=new.rule), folders)
    return _assistant(Agents(folders).save(agent), folders)


def _changed(agent: Agent, given: commands.AssistantFields, call: Call) -> Agent:
    """`agent_id` takes the place of an agent's only runtime, and becomes the usual one of several."""
    usual = known_runtime(anchored(given.agent_id, call), call.around.folders, "agent_id") if given.agent_id else None
    others = agent.runtime_names if len(agent.runtimes) > 1 else []
    fields = AgentFields(
        description=given.description,
        skill=given.enabled_skills,
        mcp=given.mcp_servers,
        runtime=[*others, usual] if usual else None,
        default_runtime=usual if others else None,
        provider=given.provider_id,
        model=given.model,
    )
    return editing.changed(agent, fields, call.around.folders)


def _assistant(agent: Agent, folders: Folders) -> Assistant:
    shelf = Library(folders).read()
    skills, servers = (
        [found.name if (found := shelf.find(ref.id, ref.kind)) else ref.id for ref in references]
        for references in (agent.skills, agent.mcp)
    )
    return Assistant(
        id=agent.name,
        name=agent.name,
        description=agent.identity.description,
        role=agent.identity.role,
        agent_id=agent.default_runtime,
        runtimes=agent.runtime_names,
        enabled_skills=skills,
        mcp_servers=servers,
        provider_id=agent.provider,
        model=agent.model,
        enabled=agent.enabled,
        rule=hidden(agent.instructions.system),
        skill=hidden(agent.instructions.inline),
    )
