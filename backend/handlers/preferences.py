from asyncio import to_thread
from typing import get_args

from ..agents.names import is_command_line, known_runtime, runtime_name
from ..agents.overview import Overview
from ..agents.preferences import Preferences, require_runnable
from ..agents.store import Agents
from ..commands.preferences import (
    ExplainDefaults,
    Explanation,
    ListProfiles,
    Place,
    PreferencesView,
    Profile,
    SelectAgent,
    SetDefault,
    ShowDefaults,
    UnsetDefault,
    Use,
    Used,
)
from ..config.context import project
from ..errors import Code, ForedeckError
from ..model.agents import Choice, DriftPolicy, Preference, Resolution
from ..model.base import Page
from ..runtimes.launch import default_agent, find_program
from ..runtimes.programs import runtime_names
from .agents import anchored
from .call import Call, at_store


@at_store.of(ListProfiles)
async def list_profiles(request: ListProfiles, call: Call) -> Page[Profile]:
    def work() -> list[Profile]:
        folders, folder = call.around.folders, call.workspace(request.workspace)
        scene = Preferences(folders).at(folder)
        active, profiles = scene.agent(None, call.context.agent).value, list[Profile]()
        for summary in Overview(folders).summaries():
            runtime, drift = scene.policy(summary.name, summary.default_runtime)
            profiles.append(Profile(**dict(summary), active=summary.name == active, runtime=runtime, drift=drift))
        return profiles

    return request.paged(await to_thread(work))


@at_store.of(Use)
async def use(request: Use, call: Call) -> Used:
    def work() -> Used:
        preferences, folder = Preferences(folders := call.around.folders), call.workspace(request.workspace)
        agent = _agent(request.profile, call)
        runtime = request.runtime and known_runtime(anchored(request.runtime, call), folders)
        policy: dict[str, str | None] = {k: v for k, v in (("runtime", runtime), ("drift", request.drift)) if v}
        if not Agents(folders).exists(agent) and (policy.pop("runtime", agent) != agent or policy):
            message = f"--runtime and --drift are for a named agent, and {agent} is a runtime itself."
            raise ForedeckError(Code.VALIDATION, message, field="drift" if policy else "runtime")
        if request.project:
            preferences.set({"agent": agent, **policy}, folder=folder)
        else:
            preferences.set(policy, agent=agent)
            preferences.set({"agent": agent})
        scope = "project" if request.project else "global"
        return Used(active_profile=agent, scope=scope, resolution=_resolution(folder, call), next="foredeck")

    return await to_thread(work)


@at_store.of(ShowDefaults)
async def show_defaults(request: ShowDefaults, call: Call) -> PreferencesView:
    return await to_thread(_view, call.workspace(request.workspace), call)


@at_store.of(SetDefault)
async def set_default(request: SetDefault, call: Call) -> PreferencesView:
    def checked(value: str) -> str:
        if request.key == "runtime":
            return known_runtime(anchored(value, call), call.around.folders, "value")
        if request.key != "drift":
            return _agent(value, call)
        if value.lower() not in get_args(DriftPolicy):
            raise ForedeckError(Code.VALIDATION, "drift is keep, discard or merge.", field="value")
        return value.lower()

    return await to_thread(lambda: _set(request, checked(request.value), call))


@at_store.of(UnsetDefault)
async def unset_default(request: UnsetDefault, call: Call) -> PreferencesView:
    return await to_thread(_set, request, None, call)


@at_store.of(ExplainDefaults)
async def explain(request: ExplainDefaults, call: Call) -> Explanation:
    def work() -> Explanation:
        folders, folder, problem = call.around.folders, call.workspace(request.workspace), None
        flag = request.profile or request.agent
        found, named = Preferences(folders).candidates(
            folder,
            agent=flag and _agent(flag, call),
            runtime=request.runtime,
            drift=request.drift,
            context_agent=call.context.agent,
        )
        try:
            if named:
                require_runnable(named, found.resolution)
            elif chosen := found.resolution.agent.value:
                _agent(chosen, call)
            else:
                installed = Choice(value=default_agent(call.caller.env, folders), source="installed")
                found = found._replace(agent=[*found.agent, installed], runtime=[*found.runtime, installed])
        except ForedeckError as error:
            problem = error.message
        considered = found._asdict()
        return Explanation(
            project_path=project(folder), resolution=found.resolution, considered=considered, problem=problem
        )

    return await to_thread(work)


at_store.of(SelectAgent)(use)


def _agent(typed: str, call: Call) -> str:
    """Whatever --agent takes, as it is to be stored."""
    agents = Agents(folders := call.around.folders)
    if runtime_name(typed) in runtime_names(folders):
        return runtime_name(typed)
    if agents.find(typed) or is_command_line(typed) or (typed and find_program(typed, call.caller.env)):
        return anchored(typed, call)
    raise agents.not_found(typed)


def _set(request: Place, value: str | None, call: Call) -> PreferencesView:
    folder, agent = call.workspace(request.workspace), request.profile or request.agent
    key = "agent" if request.key == "profile" else request.key
    if agent and (request.project or key == "agent"):
        message = "--profile is for an agent's runtime or drift policy everywhere. Leave it, or --project, out."
        raise ForedeckError(Code.VALIDATION, message, field="profile")
    preferences = Preferences(call.around.folders)
    if agent and (value or agent not in preferences.read().agents):
        Agents(call.around.folders).get(agent)
    preferences.set({key: value}, folder=folder if request.project else None, agent=agent)
    return _view(folder, call, agent)


def _view(folder: str, call: Call, agent: str | None = None) -> PreferencesView:
    saved = (preferences := Preferences(call.around.folders)).read()
    return PreferencesView(
        path=preferences.path,
        project_path=project(folder),
        everywhere=preferences.everywhere(),
        project=saved.projects.get(project(folder), Preference()),
        agents=saved.agents,
        resolution=_resolution(folder, call, agent),
    )


def _resolution(folder: str, call: Call, agent: str | None = None) -> Resolution:
    preferences = Preferences(call.around.folders)
    return preferences.candidates(folder, agent=agent, context_agent=call.context.agent)[0].resolution
