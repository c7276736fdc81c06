import asyncio
import os
import re
from typing import Any, Literal

from ..acp.agent import briefly
from ..agents.names import check_name
from ..agents.preferences import Preferences
from ..agents.store import Agents
from ..commands.programs import (
    Connection,
    CreateCustomRuntime,
    DeleteCustomRuntime,
    EnableRuntime,
    GetOverrides,
    ListPrograms,
    ListRuntimePrograms,
    Overrides,
    ProgramCandidate,
    RuntimeProgram,
    SetArguments,
    SetExecutable,
    SetOverrides,
    ShowProgram,
    TryProgram,
    UpdateCustomRuntime,
)
from ..errors import Code, ForedeckError
from ..model.base import Change, Page
from ..model.secrets import hidden_values
from ..redaction import remember, scrub, secrets_stored_in
from ..runtimes.candidates import candidates
from ..runtimes.environment import unnested
from ..runtimes.installs import current_folder
from ..runtimes.launch import asking_args, default_agent, locate, plan_program
from ..runtimes.listed import our_name
from ..runtimes.overrides import Override, overrides_file
from ..runtimes.programs import Program, compose, known_program, program_of, runtime_names
from ..runtimes.survey import look_for, survey
from .call import Call, at_store

_PARTS: tuple[Literal["command", "args", "env"], ...] = ("command", "args", "env")


@at_store.of(ShowProgram)
async def status(request: ShowProgram, call: Call) -> RuntimeProgram:
    return _shown(await asyncio.to_thread(_behind, request.agent, call), call)


@at_store.of(ListPrograms)
async def list_candidates(request: ListPrograms, call: Call) -> Page[ProgramCandidate]:
    only = request.agent and (await asyncio.to_thread(_behind, request.agent, call)).runtime.name
    found = await asyncio.to_thread(candidates, call.caller.env, call.around.folders)
    return request.paged([candidate for candidate in found if only in (None, candidate.runtime)])


@at_store.of(SetExecutable)
async def set_executable(request: SetExecutable, call: Call) -> RuntimeProgram:
    _require_one("executable", "a program or --reset", request.executable, request.reset)
    program = await asyncio.to_thread(_behind, request.agent, call)
    return _shown(await _change(program, call, "executable", command=request.executable), call)


@at_store.of(SetArguments)
async def set_arguments(request: SetArguments, call: Call) -> RuntimeProgram:
    _require_one("args", "arguments after `--`, --none or --reset", request.args, request.none, request.reset)
    program = await asyncio.to_thread(_behind, request.agent, call)
    return _shown(await _change(program, call, "args", args=None if request.reset else request.args), call)


@at_store.of(ListRuntimePrograms)
async def list_programs(request: ListRuntimePrograms, call: Call) -> Page[RuntimeProgram]:
    shown: list[RuntimeProgram] = []
    for found in await asyncio.to_thread(survey, call.caller.env, call.around.folders):
        try:
            shown.append(_shown(_program(found.id, call), call))
        except ForedeckError:  # It is among its issues.
            shown.append(RuntimeProgram(**dict(found), agent_id=found.id))
    return request.paged(shown)


@at_store.of(EnableRuntime)
async def enable(request: EnableRuntime, call: Call) -> Change[RuntimeProgram]:
    before = _program(request.agent_id, call)
    after = await _change(before, call, "enabled", enabled=request.enabled and not request.off)
    return Change[RuntimeProgram](before=_shown(before, call), after=_shown(after, call))


@at_store.of(GetOverrides)
async def get_overrides(request: GetOverrides, call: Call) -> Overrides:
    return _overrides(_program(request.agent_id, call))


@at_store.of(SetOverrides)
async def set_overrides(request: SetOverrides, call: Call) -> Change[Overrides]:
    values = {
        "command": request.command_override or None,
        "args": request.args_override,
        "env": request.env_override or {},
    }
    changes = {part: value for part, value in values.items() if f"{part}_override" in request.model_fields_set}
    before = _program(request.agent_id, call)
    after = await _change(before, call, "command_override", **changes)
    return Change[Overrides](before=_overrides(before), after=_overrides(after))


@at_store.of(CreateCustomRuntime)
async def create_custom(request: CreateCustomRuntime, call: Call) -> Change[RuntimeProgram]:
    name, folders = request.agent_id or "-".join(re.findall(r"[a-z0-9]+", request.name.lower())), call.around.folders
    if our_name(name) in runtime_names(folders) or Agents(folders).exists(name):
        message = f"There is already a runtime or an agent named {name}."
        raise ForedeckError(Code.AGENT_CONFLICT, message, field="name", name=name)
    check_name(name or request.name, folders)
    override = Override(title=request.name, command=request.command, args=request.args or None, env=request.env)
    program = _checked(name, override, None, call, "command")
    await asyncio.to_thread(lambda: overrides_file(folders).save(name, _stored(name, call), program.override))
    return Change[RuntimeProgram](after=_shown(_program(name, call), call))


@at_store.of(UpdateCustomRuntime)
async def update_custom(request: UpdateCustomRuntime, call: Call) -> Change[RuntimeProgram]:
    values = {"title": request.name, "command": request.command, "args": request.args, "env": request.env}
    before = _custom(request.agent_id, call)
    after = await _change(before, call, "command", **{key: value for key, value in values.items() if value is not None})
    return Change[RuntimeProgram](before=_shown(before, call), after=_shown(after, call))


@at_store.of(DeleteCustomRuntime)
async def delete_custom(request: DeleteCustomRuntime, call: Call) -> Change[RuntimeProgram]:
    before = _custom(request.agent_id, call)
    await asyncio.to_thread(overrides_file(call.around.folders).save, before.runtime.name, before.override, Override())
    return Change[RuntimeProgram](before=_shown(before, call))


@at_store.of(TryProgram)
async def try_program(request: TryProgram, call: Call) -> Connection:
    """In the home folder: in a project, an agent would start that project's own servers."""
    around, override = call.around, Override(command=request.command, args=request.args, env=request.env)
    program = _checked("the program", override, None, call, "command")
    launch = plan_program(program, call.caller.path("~"), unnested(call.caller.env), around.folders)
    async with briefly(launch, around.children, around.settings.current().start_seconds) as agent:
        name, version = (
            scrub(str(said)) if (said := agent.hello.agent_info.get(key)) else None for key in ("name", "version")
        )
        return Connection(id=launch.argv[0], name=name, version=version, protocol_version=agent.hello.protocol_version)


def _program(name: str, call: Call) -> Program:
    return known_program(name.strip().lower(), call.around.folders, "agent_id")


def _stored(name: str, call: Call) -> Override:
    return overrides_file(call.around.folders).read().get(name, Override())


def _custom(name: str, call: Call) -> Program:
    if (program := _program(name, call)).source != "custom":
        message = f"{name} is not a runtime of your own. Change it with `config agents overrides set`."
        raise ForedeckError(Code.VALIDATION, message, field="agent_id")
    return program


def _behind(agent: str | None, call: Call) -> Program:
    """The runtime that a new session of that agent would start."""
    folders, context = call.around.folders, call.context
    if agent and (program := program_of(agent, folders)):
        return program
    chosen, _ = Preferences(folders).resolve(call.workspace(None), agent=agent, context_agent=context.agent)
    return known_program(chosen.runtime.value or default_agent(call.caller.env, folders), folders, "agent")


def _require_one(field: str, choices: str, *given: object) -> None:
    if (count := sum(map(bool, given))) != 1:
        code = Code.VALIDATION if count else Code.MISSING_INPUT
        raise ForedeckError(
            code, f"Give {'only one of: ' * bool(count)}{choices}.", field=field, hint=f"Give {choices}."
        )


async def _change(program: Program, call: Call, field: str, **changes: Any) -> Program:
    name, file = program.runtime.name, overrides_file(call.around.folders)
    after = _checked(name, program.override.model_copy(update=changes), program, call, field)
    await asyncio.to_thread(file.save, name, program.override, after.override)
    return _program(name, call)


def _checked(name: str, override: Override, before: Program | None, call: Call, field: str) -> Program:
    """The runtime as it would be. Only what is new is judged, so that a fault can be undone a step at a time."""
    remember(secrets_stored_in(override.env))
    old = before.override if before else Override()
    is_new = override.command not in (None, old.command)
    if is_new and override.command and "/" in override.command:  # Not resolved: a link may be moved on by an upgrade.
        typed = re.sub(r"^~(?=/)", lambda _: call.caller.env.get("HOME", "/"), override.command)
        override = override.model_copy(update={"command": os.path.normpath(os.path.join(call.caller.cwd, typed))})
    if not (program := compose(name, override, before and before.install, current_folder(name, call.around.folders))):
        raise ForedeckError(Code.VALIDATION, f"{name} is a runtime of your own, and needs a program.", field=field)
    if is_new and not locate(program, call.caller.env):
        message = f"{program.command} is not a program." + " Give its arguments apart." * (" " in program.command)
        raise ForedeckError(Code.RUNTIME_BINARY_MISSING, message, field=field, runtime=name, agent=name)
    if ours := [variable for variable in override.env if variable.startswith("FOREDECK_") and variable not in old.env]:
        raise ForedeckError(Code.VALIDATION, f"Foredeck sets {ours[0]} itself.", field="env")
    if not before or set(program.against_asking()) - set(before.against_asking()):
        program.require_asking()
    return program


def _shown(program: Program, call: Call) -> RuntimeProgram:
    name, own = program.runtime.name, program.override
    return RuntimeProgram(
        **dict(look_for(program, call.caller.env, call.around.folders)),
        agent_id=name,
        command=program.command,
        args=list(map(scrub, asking_args(program.runtime, program.args))),
        env=hidden_values(program.env),
        overridden=[part for part in _PARTS if getattr(own, part) not in (None, {}) and program.source != "custom"],
        made_to_ask=program.kin is not None,
        sessions=[session.record.id for session in call.sessions.active() if session.record.runtime == name],
        warnings=program.warnings,
    )


def _overrides(program: Program) -> Overrides:
    name, own = program.runtime.name, program.override
    return Overrides(
        id=name,
        agent_id=name,
        command_override=own.command,
        args_override=own.args and list(map(scrub, own.args)),
        env_override=hidden_values(own.env),
        warnings=program.warnings,
    )
