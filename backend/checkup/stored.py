"""Checks of what Foredeck has stored: that each file can be read, and that what it refers to is there."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Literal

from ..agents.overview import Overview
from ..agents.preferences import Preferences
from ..agents.store import Agents
from ..caller import Caller
from ..commands.runtimes import Check
from ..config.context import ContextFile
from ..config.settings import SettingsFile
from ..config.toml_file import TomlFile
from ..crew.roster import Roster
from ..cron.jobs import Jobs
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..library.sources import Sources
from ..library.store import Library
from ..packages.installed import Receipts
from ..proposals.rules import Rules
from ..providers.store import Providers
from ..runtimes.launch import plan
from ..runtimes.overrides import overrides_file
from ..runtimes.trust import Trust
from ..servers.logins import Logins

_APART = ("settings", "rules")


def check_files(folders: Folders, caller: Caller) -> Iterator[Check]:
    readers: dict[str, Callable[[], object]] = {
        "settings": SettingsFile(folders).read,
        "rules": Rules(folders).all,
        "context": partial(ContextFile(folders).of, caller),
        "trust": partial(Trust(folders, caller.path("~")).has_agreed, ""),
        "overrides": overrides_file(folders).read,
        "preferences": Preferences(folders).read,
        "library": partial(_read_library, Library(folders)),
        "skill sources": Sources(folders).external,
        "packages": partial(Receipts(folders).find, ""),
        "providers": Providers(folders).all,
        "logins": Logins(folders).all,
        "keys": partial(_read_toml, folders.config, "keys.toml"),
        "themes": partial(_read_toml, folders.config, "themes/*.toml"),
    }
    sound: list[str] = []
    for id, read in readers.items():
        try:
            read()
            sound.append(id)
        except (ForedeckError, OSError) as error:
            yield failed(id, ForedeckError.of(error), "Correct the file, or move it aside.")
    # These two have always had a check of their own, which scripts may look for.
    yield from (Check(id=id, status="ok", message="Valid.") for id in sound if id in _APART)
    if rest := [id for id in sound if id not in _APART]:
        yield Check(id="files", status="ok", message=f"Valid: {', '.join(rest)}.")


def failed(id: str, error: ForedeckError, otherwise: str, status: Literal["warning", "error"] = "error") -> Check:
    fix = "Upgrade Foredeck." if error.code == Code.STORE_TOO_NEW else error.details.get("suggested_command")
    return Check(id=id, status=status, message=error.message, fix=fix or otherwise)


def _read_toml(folder: str, pattern: str) -> None:
    """What these files mean is known only to a front end."""
    for path in sorted(Path(folder).glob(pattern)):
        TomlFile(str(path), dict[str, object]).read()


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
    store, overview = Agents(folders), Overview(folders)
    agents, broken = store.all()
    for name, problem in broken:
        yield Check(id=f"agent {name}", status="error", message=problem, fix=f"Correct {store.path(name)}.")
    cannot_start = cache(partial(_cannot_start, folders=folders, caller=caller))
    has_provider = cache(Providers(folders).find)
    for agent in agents:
        id, missing = f"agent {agent.name}", overview.problems(agent)
        with suppress(ForedeckError):  # The check of the file says so.
            missing += (
                [f"There is no provider {agent.provider}."]
                if agent.provider and not has_provider(agent.provider)
                else []
            )
        if missing:
            fix = f"Put it back, or correct {store.path(agent.name)}."
            yield Check(id=id, status="error", message=" ".join(missing), fix=fix)
        elif not agent.runtimes:
            fix = f"foredeck agent edit {agent.name} --runtime RUNTIME"
            yield Check(id=id, status="warning", message="It has no runtime.", fix=fix)
        elif agent.enabled:
            faults = filter(None, map(cannot_start, agent.runtime_names))
            yield from (failed(id, fault, "foredeck runtime list", "warning") for fault in faults)
    with suppress(ForedeckError, OSError):
        default = Preferences(folders).candidates(caller.path("."))[0].resolution.agent.value
        if default and not store.exists(default) and (fault := cannot_start(default)):
            message = f"The default agent here cannot start. {fault.message}"
            yield Check(id="default agent", status="warning", message=message, fix="foredeck defaults explain")


def check_teams(folders: Folders, caller: Caller) -> Iterator[Check]:
    store = Agents(folders)
    for team in Roster(folders).all():
        id, fix = f"team {team.id}", f"Correct it, or run `foredeck team delete {team.id}`."
        if team.problem:
            yield Check(id=id, status="error", message=team.problem, fix=fix)
        for agent in dict.fromkeys(store.current_name(member.agent) for member in team.members if member.agent):
            if not store.exists(agent) and (fault := _cannot_start(agent, folders, caller)):
                yield Check(id=id, status="warning", message=fault.message, fix=fix)


def check_jobs(jobs: Jobs) -> Iterator[Check]:
    for path in jobs.unreadable:
        message = f"{path} cannot be read, so its job does not run."
        yield Check(id="schedules", status="error", message=message, fix="Upgrade Foredeck, or move the file aside.")


def runtimes_of(agent: str, folders: Folders) -> list[str]:
    named = Agents(folders).find(agent)
    return named.runtime_names if named else [agent]


def _cannot_start(runtime: str, folders: Folders, caller: Caller) -> ForedeckError | None:
    try:
        plan(runtime, "/", caller.env, folders)
    except ForedeckError as error:
        return error
    return None
