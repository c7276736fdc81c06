"""preferences.yaml, and the one order in which a run's agent, runtime and drift policy are chosen."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, cast

from ..config.context import project
from ..config.settings import SettingsFile
from ..config.toml_file import lower_case
from ..config.yaml_file import CachedYamlFile, YamlFile
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.agents import Agent, Choice, Origin, Preference, Resolution, Saved
from ..runtimes.programs import runtime_names
from .names import is_name, known_runtime, runtime_name
from .store import Agents

_AGENT_ORDER: tuple[Origin, ...] = ("flag", "context", "project", "global")
_ORDER: tuple[Origin, ...] = ("flag", "project", "agent_preference", "global", "agent")
_NOTHING = Preference()


class Candidates(NamedTuple):
    """Every place that could give a value, strongest first."""

    agent: list[Choice]
    runtime: list[Choice]
    drift: list[Choice]

    @property
    def resolution(self) -> Resolution:
        return Resolution(agent=_first(self.agent), runtime=_first(self.runtime), drift=_first(self.drift))


class InProject(NamedTuple):
    """The defaults that hold in one project. The order of choice is here and nowhere else."""

    here: Preference
    by_agent: dict[str, Preference]
    everywhere: Preference
    spelt: Callable[[str | None], str | None]

    def agents(self, flag: str | None, context: str | None) -> list[Choice]:
        named = map(self.spelt, (flag, context, self.here.agent, self.everywhere.agent))
        return _choices(*zip(_AGENT_ORDER, named, strict=True))

    def policies(
        self, agent: str | None, usual_runtime: str | None, runtime: str | None = None, drift: str | None = None
    ) -> tuple[list[Choice], list[Choice]]:
        # What a project says along with its own agent is not meant for another.
        here = self.here if self.here.agent in (None, agent) else _NOTHING
        saved = (here, self.by_agent.get(agent or "", _NOTHING), self.everywhere)
        runtimes = zip(_ORDER, (runtime, *(place.runtime for place in saved), usual_runtime), strict=True)
        return _choices(*runtimes), _choices(*zip(_ORDER, (drift, *(place.drift for place in saved)), strict=False))

    def agent(self, flag: str | None, context: str | None) -> Choice:
        return _first(self.agents(flag, context))

    def policy(self, agent: str, usual_runtime: str | None) -> tuple[Choice, Choice]:
        runtimes, drifts = self.policies(agent, usual_runtime)
        return _first(runtimes), _first(drifts)


class Preferences:
    """The global agent is the `default_agent` setting, so that there is only one."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._file, self._settings = _files(folders)
        self._agents = Agents(folders)
        self.path = self._file.path

    def read(self) -> Saved:
        return self._file.read()

    def everywhere(self) -> Preference:
        saved = self.read()
        return Preference(agent=self._settings.read().default_agent or None, runtime=saved.runtime, drift=saved.drift)

    def resolve(self, folder: str, **given: str | None) -> tuple[Resolution, Agent | None]:
        """What `candidates` chooses for a run in `folder`. A named agent is enabled and has a runtime."""
        found, named = self.candidates(folder, **given)
        if named:
            require_runnable(named, found.resolution)
        return found.resolution, named

    def candidates(
        self,
        folder: str,
        *,
        agent: str | None = None,
        runtime: str | None = None,
        drift: str | None = None,
        context_agent: str | None = None,
    ) -> tuple[Candidates, Agent | None]:
        scene, flag = self.at(folder), runtime and known_runtime(runtime, self._folders)
        chosen = _first(agents := scene.agents(agent, context_agent)).value
        named = self._agents.find(chosen) if chosen and chosen not in runtime_names(self._folders) else None
        runtimes, drifts = scene.policies(chosen, named and named.default_runtime, flag, drift)
        if chosen and not named:
            if flag and flag != chosen:
                if is_name(chosen) and chosen not in runtime_names(self._folders):
                    raise self._agents.not_found(chosen)
                message = f"--runtime is for a named agent, and {chosen} is a runtime itself."
                raise ForedeckError(Code.VALIDATION, message, field="runtime")
            runtimes = _choices(("agent", chosen))
        elif not chosen and (plain := _first(runtimes)).value:
            agents.append(plain)
        return Candidates(agents, runtimes, drifts), named

    def at(self, folder: str) -> InProject:
        here = (saved := self.read()).projects.get(project(folder), Preference())
        here = here.model_copy(update={"agent": self._spelt(here.agent)})
        return InProject(here, saved.agents, self.everywhere(), self._spelt)

    def set(self, values: dict[str, str | None], *, folder: str | None = None, agent: str | None = None) -> None:
        """For the project that holds `folder`, for one agent, or else everywhere. None unsets a key."""
        if not (folder or agent) and "agent" in values:
            self._settings.change({"default_agent": values["agent"]}, "value")
            values = {key: value for key, value in values.items() if key != "agent"}

        def change(data: dict[str, Any]) -> None:
            table, key = ("projects", project(folder)) if folder else ("agents", agent)
            (data.setdefault(table, {}).setdefault(key, {}) if key else data).update(values)

        if values:
            self._change(change)

    def replace_agent(self, old: str, new: str | None) -> None:
        """After a rename; or, with None, a deletion."""

        def change(data: dict[str, Any]) -> None:
            if (own := data.get("agents", {}).pop(old, None)) and new:
                data["agents"][new] = own
            for here in data.get("projects", {}).values():
                if here.get("agent") == old:
                    here.update({"agent": new} if new else dict.fromkeys(here))

        if os.path.exists(self.path):
            self._change(change)
        if self._settings.read().default_agent == old:
            self._settings.change({"default_agent": new}, "name")

    def _spelt(self, agent: str | None) -> str | None:
        if agent and runtime_name(agent) in runtime_names(self._folders):
            return runtime_name(agent)
        return agent and self._agents.current_name(agent)

    def _change(self, change: Callable[[dict[str, Any]], None]) -> None:
        from ..config.yaml_text import apply_changes

        with self._file.edit() as document:
            before, after = (self.read().model_dump(exclude_defaults=True) for _ in range(2))
            change(after)
            written = lower_case(dict(document)).get("projects") or ()
            spelt = {_project_key(str(key)): key for key in written}
            for data in (before, after):
                data["projects"] = {spelt.get(path, path): own for path, own in data.get("projects", {}).items()}
            apply_changes(document, _pruned(before), _pruned(after))


@cache
def _files(folders: Folders) -> tuple[YamlFile[Saved], SettingsFile]:
    path, parsed = os.path.join(folders.config, "preferences.yaml"), os.path.join(folders.cache, "preferences")
    return CachedYamlFile(path, _interpret, Saved, parsed), SettingsFile(folders)


def _interpret(data: dict[str, Any]) -> Saved:
    def preference(table: Any) -> Any:
        if not isinstance(lowered := lower_case(table or {}, "drift"), dict):
            return lowered
        values = cast("dict[str, Any]", lowered)
        return values | ({"runtime": runtime_name(str(values["runtime"]))} if values.get("runtime") else {})

    saved = preference(data)
    for key, spelt in (("agents", str.lower), ("projects", _project_key)):
        tables: Any = saved.pop(key, None) or {}
        if not hasattr(tables, "items"):
            raise ValueError(f"{key}: it should hold keys and values")
        saved[key] = {spelt(name): preference(table) for name, table in tables.items()}
    return Saved.model_validate(saved)


def _project_key(typed: str) -> str:
    return os.path.realpath(os.path.expanduser(typed))


def _pruned(data: dict[str, Any]) -> dict[str, Any]:
    inner: dict[str, Any] = {key: _pruned(value) if hasattr(value, "items") else value for key, value in data.items()}
    return {key: value for key, value in inner.items() if value}


def _choices(*places: tuple[Origin, str | None]) -> list[Choice]:
    return [Choice(value=value or None, source=source) for source, value in places]


def _first(choices: list[Choice]) -> Choice:
    return next((choice for choice in choices if choice.value), Choice())


def require_runnable(agent: Agent, resolution: Resolution) -> None:
    name, runtimes = agent.name, agent.runtime_names
    if not agent.enabled:
        suggestion = f"foredeck agent edit {name} --enable"
        raise ForedeckError(Code.VALIDATION, f"{name} is switched off.", field="agent", suggested_command=suggestion)
    if resolution.runtime.value:
        return
    details = {"field": "runtime", "agent": name}
    if runtimes:
        message = f"{name} can run on {', '.join(runtimes)}. Choose one with --runtime, or set a default."
        suggestion = f"foredeck defaults set runtime {runtimes[0]} --profile {name}"
        raise ForedeckError(Code.RUNTIME_AMBIGUOUS, message, **details, runtimes=runtimes, suggested_command=suggestion)
    message, suggestion = f"{name} has no runtime. Pass --runtime.", f"foredeck agent edit {name} --runtime RUNTIME"
    raise ForedeckError(Code.RUNTIME_MISSING, message, **details, suggested_command=suggestion)
