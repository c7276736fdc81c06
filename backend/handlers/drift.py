import asyncio
import os
from contextlib import suppress

from ..agents.names import known_runtime, runtime_names
from ..agents.store import Agents
from ..background import finish_in_thread
from ..boundaries.choosing import Chosen, Wish, choose, runtime_for
from ..boundaries.interface import command_line, interface_of
from ..boundaries.places import boundaries_folder
from ..boundaries.preview import preview
from ..boundaries.settling import settle, survey
from ..boundaries.showing import drift_of
from ..boundaries.start import fit_out
from ..boundaries.terms import Terms
from ..caller import AGENT_MARK
from ..commands.drift import ListDrift, ResolveDrift, RunInterface, ShowDrift
from ..config.context import ContextFile
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.agents import Agent
from ..model.base import Page
from ..model.boundaries import Drift, Resolved, RunPreview, RunResult
from ..model.events import Notice
from ..runtimes.environment import environment_for
from ..runtimes.trust import Trust
from ..sessions.identity import identity
from .call import Call, at_store
from .dispatch import Here, in_caller


@at_store.of(ListDrift)
async def list_drift(request: ListDrift, call: Call) -> Page[Drift]:
    folders = call.around.folders

    def look() -> list[Drift]:
        found: list[Drift] = []
        for uid in sorted(os.listdir(root)) if os.path.isdir(root := boundaries_folder(folders)) else ():
            with suppress(ForedeckError):  # `agent list` reports a file that is broken.
                found += _drift_in(agent, None, folders) if (agent := Agents(folders).by_uid(uid)) else ()
        return [drift for drift in found if drift.entries or drift.problem]

    return request.paged(await asyncio.to_thread(look))


@at_store.of(ShowDrift)
async def show(request: ShowDrift, call: Call) -> Page[Drift]:
    folders = call.around.folders
    found = await asyncio.to_thread(lambda: _drift_in(Agents(folders).get(request.name), request.runtime, folders))
    return request.paged(found)


@at_store.of(ResolveDrift)
async def resolve(request: ResolveDrift, call: Call) -> Resolved:
    return await finish_in_thread(_resolve, request, call.around.folders)


def _resolve(request: ResolveDrift, folders: Folders) -> Resolved:
    agent = Agents(folders).get(request.name)
    found = _drift_in(agent, request.runtime, folders)
    drifted = {entry.field for drift in found for entry in drift.entries}
    if (unknown := set(request.field) - drifted) and not request.seen:
        message = f"{min(unknown)} has not drifted. What has: {', '.join(sorted(drifted)) or 'nothing'}."
        raise ForedeckError(Code.VALIDATION, message, field="field")
    meant = set(request.field) or drifted
    names = [drift.runtime for drift in found if drift.problem or any(entry.field in meant for entry in drift.entries)]
    if len(names) > 1:
        raise ForedeckError(
            Code.RUNTIME_AMBIGUOUS,
            f"{agent.name} has drifted for {', '.join(names)}. Choose one with --runtime.",
            field="runtime",
            agent=agent.name,
            runtimes=names,
            suggested_command=f"foredeck drift show {agent.name}",
        )
    terms = Terms(request.policy, lasting=True, seen=request.seen, only=request.field)
    resolved = settle(agent, runtime_for(names[0], folders), folders, terms, {})[1] if names else None
    runtime = request.runtime or ""
    nothing = Resolved(
        id=f"{agent.name}/{runtime}", agent=agent.name, runtime=runtime, policy=request.policy, fields=[]
    )
    return resolved or nothing


def _drift_in(agent: Agent, only: str | None, folders: Folders) -> list[Drift]:
    """Of each boundary that exists."""
    only, found = only and runtime_for(known_runtime(only, folders), folders).name, list[Drift]()
    for name in [only] if only else runtime_names(folders):
        folder = boundaries_folder(folders, agent.uid, name)
        if os.path.isdir(folder) and (runtime := runtime_for(name, folders)).home:
            try:
                found.append(drift_of(survey(agent, runtime, folders)))
            except ForedeckError as error:
                names = {"id": f"{agent.name}/{name}", "agent": agent.name, "runtime": name}
                found.append(Drift(**names, state_dir=folder, problem=error.message, entries=[]))
    return found


@in_caller.of(RunInterface)
async def run_interface(request: RunInterface, here: Here) -> RunResult | RunPreview:
    folders, caller = here.folders, here.caller
    context = ContextFile(folders).of(caller)
    workspace = caller.path(request.workspace or context.folder)
    env = await environment_for(caller, workspace)
    chosen = choose(Wish.of(request, request.name), workspace, caller.path("."), env, folders, context.agent)
    chosen.require_known(env, folders)
    interface_of(chosen)
    if request.preview:
        return preview(chosen, workspace, workspace, env, folders, over_acp=False)
    launch = chosen.plan(workspace, env, folders, download=request.yes)
    trust = Trust(folders, env.get("HOME", "/"))
    if request.trust:
        trust.agree(workspace, trust.untrusted(workspace, workspace))
    trust.require(workspace, workspace, launch.runtime)
    start = fit_out(chosen, launch, folders)
    said = list(start.remarks)
    said += (f"The MCP server {server.name} is left out: only a session can pass it on." for server in start.servers)
    await here.tell(*(Notice(block=0, level="warning", text=text) for text in said))
    env = {**start.launch.env, **identity(folders, None), "PWD": workspace, AGENT_MARK: os.urandom(12).hex()}
    status = await _hand_over(chosen, command_line(chosen, start, request.args), workspace, env)
    return RunResult(agent=chosen.name, runtime=launch.runtime.name, exit_code=status if status >= 0 else 128 - status)


async def _hand_over(chosen: Chosen, argv: list[str], workspace: str, env: dict[str, str]) -> int:
    try:
        process = await asyncio.create_subprocess_exec(*argv, cwd=workspace, env=env)
    except (OSError, ValueError) as error:
        message = f"{chosen.runtime.name} could not be started: {getattr(error, 'strerror', error)}."
        raise ForedeckError(
            Code.RUNTIME_PROCESS_FAILURE, message, agent=chosen.name, runtime=chosen.runtime.name
        ) from None
    try:
        return await process.wait()
    except asyncio.CancelledError:
        process.terminate()
        return await process.wait()
