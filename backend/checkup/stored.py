"""Checks of what Foredeck has stored: that each file can be read, and that what it refers to is there."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from ..agents.preferences import Preferences
from ..agents.store import Agents
from ..caller import Caller
from ..commands.runtimes import Check
from ..config.context import ContextFile
from ..config.settings import SettingsFile
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..library.store import Library
from ..model.agents import Agent
from ..proposals.rules import Rules
from ..providers.store import Providers
from ..runtimes.launch import plan
from ..runtimes.overrides import overrides_file
from ..runtimes.trust import Trust


def check_files(folders: Folders, caller: Caller) -> Iterator[Check]:
    readers: dict[str, Callable[[], object]] = {
        "settings": SettingsFile(folders).read,
        "rules": Rules(folders).all,
        "context": partial(ContextFile(folders).of, caller),
        "trust": partial(Trust(folders, caller.path("~")).has_agreed, ""),
        "overrides": overrides_file(folders).read,
        "preferences": Preferences(folders).read,
        "library": partial(_read_library, Library(folders)),
        "providers": Providers(folders).all,
    }
    for id, read in readers.items():
        try:
            read()
            yield Check(id=id, status="ok", message="Valid.")
        except (ForedeckError, OSError) as error:
            yield failed(id, ForedeckError.of(error), "Correct the file, or move it aside.")


def failed(id: str, error: ForedeckError, otherwise: str) -> Check:
    fix = "Upgrade Foredeck." if error.code == Code.STORE_TOO_NEW else error.details.get("suggested_command")
    return Check(id=id, status="error", message=error.message, fix=fix or otherwise)


def _read_library(library: Library) -> None:
    for skill in library.read().all("skill"):
        if not os.path.isdir(library.skill_folder(skill)):
            message = f"The files of the skill {skill.name} are gone."
            raise ForedeckError(Code.CAPABILITY_NOT_FOUND, message, suggested_command="Import it again.")


def check_providers(folders: Folders) -> Iterator[Check]:
    with suppress(ForedeckError, OSError):  # The check of the file says so.
        for provider in Providers(folders).all():
            if provider.problem:
                fix = f"foredeck config providers update {provider.id} --help"
                yield Check(id=f"provider {provider.id}", status="error", message=provider.problem, fix=fix)


def check_agents(folders: Folders, caller: Caller) -> Iterator[Check]:
    store = Agents(folders)
    agents, broken = store.all()
    for name, problem in broken:
        yield Check(id=f"agent {name}", status="error", message=problem, fix=f"Correct {store.path(name)}.")
    runtimes = {name for agent in agents for name in agent.runtime_names}
    faults = {name: fault for name in runtimes if (fault := _cannot_start(name, folders, caller))}
    for agent in agents:
        yield from _check_references(agent, store, faults)
    with suppress(ForedeckError, OSError):
        default = Preferences(folders).candidates(caller.path("."))[0].resolution.agent.value
        if default and not store.exists(default) and (fault := _cannot_start(default, folders, caller)):
            message = f"The default agent here cannot start. {fault.message}"
            yield Check(id="default agent", status="warning", message=message, fix="foredeck defaults explain")


def _check_references(agent: Agent, store: Agents, faults: Mapping[str, ForedeckError]) -> Iterator[Check]:
    id, folders = f"agent {agent.name}", store.folders
    needs: list[Callable[[], object]] = [partial(store.instruction_file, agent, f) for f in agent.instructions.files]
    with suppress(ForedeckError, OSError):
        shelf = Library(folders).read()
        needs += [partial(shelf.get, reference.id, reference.kind) for reference in (*agent.skills, *agent.mcp)]
    if agent.provider:
        needs.append(partial(Providers(folders).get, agent.provider))
    for need in needs:
        try:
            need()
        except (ForedeckError, OSError) as error:
            fix = f"Put it back, or take it out of {store.path(agent.name)}."
            yield Check(id=id, status="error", message=ForedeckError.of(error).message, fix=fix)
    for fault in (faults[name] for name in agent.runtime_names if name in faults and agent.enabled):
        fix = fault.details.get("suggested_command") or "foredeck runtime list"
        yield Check(id=id, status="warning", message=fault.message, fix=fix)
    if not agent.runtimes:
        fix = f"foredeck agent edit {agent.name} --runtime RUNTIME"
        yield Check(id=id, status="warning", message="It has no runtime.", fix=fix)


def _cannot_start(runtime: str, folders: Folders, caller: Caller) -> ForedeckError | None:
    try:
        plan(runtime, "/", caller.env, folders)
    except ForedeckError as error:
        return error
    return None
