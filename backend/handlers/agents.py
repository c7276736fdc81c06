import os
from asyncio import to_thread

from ..agents import editing
from ..agents.equipment import capabilities_of
from ..agents.names import check_name, is_command_line
from ..agents.overview import Overview
from ..agents.store import Agents
from ..commands.agents import (
    AgentDetail,
    AgentFields,
    CloneAgent,
    CreateAgent,
    DeleteAgent,
    EditAgent,
    ListAgents,
    RenameAgent,
    RuntimeMapping,
    ShowAgent,
)
from ..commands.base import Done
from ..errors import Code, ForedeckError, needs_yes
from ..folders import Folders
from ..library.store import Library
from ..model.agents import Agent, AgentSummary, Identity
from ..model.base import Page
from ..runtimes.launch import anchor
from .call import Call, at_store


@at_store.of(CreateAgent)
async def create(request: CreateAgent, call: Call) -> Agent:
    def work() -> Agent:
        blank = Agent(identity=Identity(name=check_name(request.name, folders := call.around.folders)))
        if not request.runtime:
            raise editing.runtime_needed()
        return editing.add(editing.changed(blank, _anchored(request, call), folders), request.on_conflict, folders)

    return await to_thread(work)


@at_store.of(ListAgents)
async def list_agents(request: ListAgents, call: Call) -> Page[AgentSummary]:
    return request.paged(await to_thread(lambda: Overview(call.around.folders).summaries()))


@at_store.of(ShowAgent)
async def show(request: ShowAgent, call: Call) -> AgentDetail:
    def work() -> AgentDetail:
        agent = (agents := Agents(folders := call.around.folders)).get(request.name)
        return AgentDetail(
            id=agent.name,
            agent=agent,
            source_path=agents.path(agent.name),
            capabilities=capabilities_of(agent, Library(folders).read()),
            mapping=[_mapping(agent, runtime, folders) for runtime in agent.runtime_names],
            problems=Overview(folders).problems(agent),
        )

    return await to_thread(work)


@at_store.of(EditAgent)
async def edit(request: EditAgent, call: Call) -> Agent:
    if request.enable and request.disable:
        raise ForedeckError(Code.VALIDATION, "Give --enable or --disable, not both.", field="disable")

    def change(agent: Agent) -> Agent:
        enabled = request.enable or (agent.enabled and not request.disable)
        return editing.changed(agent, _anchored(request, call), folders).model_copy(update={"enabled": enabled})

    return await to_thread(Agents(folders := call.around.folders).edit, request.name, change)


@at_store.of(DeleteAgent)
async def delete(request: DeleteAgent, call: Call) -> Done:
    from ..boundaries.places import boundaries_folder

    if not await to_thread((agents := Agents(call.around.folders)).exists, request.name):
        raise await to_thread(agents.not_found, request.name)
    if not request.yes:
        raise needs_yes(f"Delete the agent {request.name}?")
    left = boundaries_folder(call.around.folders, await to_thread(editing.delete, request.name, call.around.folders))
    note = f" Its logins and conversations are still in {left}." * await to_thread(os.path.isdir, left)
    return Done(message=f"Deleted {request.name}.{note}")


@at_store.of(CloneAgent)
async def clone(request: CloneAgent, call: Call) -> Agent:
    source = await to_thread(Agents(call.around.folders).get, request.source)
    return await to_thread(editing.add, source.named(request.name), request.on_conflict, call.around.folders)


@at_store.of(RenameAgent)
async def rename(request: RenameAgent, call: Call) -> Agent:
    agent = await to_thread(editing.rename, request.old, request.name, call.around.folders)
    if (contexts := call.services.contexts).at(here := call.caller.path(".")).agent == request.old:
        await to_thread(contexts.update, here, agent=agent.name)
    return agent


def anchored(runtime: str, call: Call) -> str:
    """A command line will be run from other folders."""
    return anchor(runtime, os.path.realpath(call.caller.cwd)) if is_command_line(runtime) else runtime


def _mapping(agent: Agent, runtime: str, folders: Folders) -> RuntimeMapping:
    """An agent that cannot start can still be looked at."""
    from ..boundaries.preview import mapping

    try:
        return RuntimeMapping(runtime=runtime, fields=mapping(agent, runtime, folders))
    except ForedeckError as error:
        return RuntimeMapping(runtime=runtime, warnings=[error.message])


def _anchored(fields: AgentFields, call: Call) -> AgentFields:
    update = {
        "file": fields.file and [file and call.caller.path(file) for file in fields.file],
        "runtime": fields.runtime and [anchored(runtime, call) for runtime in fields.runtime],
        "default_runtime": fields.default_runtime and anchored(fields.default_runtime, call),
    }
    return fields.model_copy(update=update)
