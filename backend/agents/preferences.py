"""preferences.yaml, and the one order in which a run's agent, runtime and drift policy are chosen."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ..config.context import project
from ..config.settings import SettingsFile
from ..config.toml_file import lower_case
from ..config.yaml_file import YamlFile
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.agents import Agent, Choice, Origin, Preference, Resolution, Saved
from .names import known_runtime, runtime_name, runtime_names
from .store import Agents


class Candidates(NamedTuple):
    """Every place that could give a value, strongest first."""

    agent: list[Choice]
    runtime: list[Choice]
    drift: list[Choice]

    @property
    def resolution(self) -> Resolution:
        return Resolution(agent=_first(self.agent), runtime=_first(self.runtime), drift=_first(self.drift))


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

    def resolve(
        self,
        folder: str,
        *,
        agent: str | None = None,
        runtime: str | None = None,
        drift: str | None = None,
        context_agent: str | None = None,
    ) -> tuple[Resolution, Agent | None]:
        """For a run in `folder`, with the named agent if it is one; that one is enabled and has a runtime."""
        found, named = self.candidates(folder, agent=agent, runtime=runtime, drift=drift, context_agent=context_agent)
        if named:
            _require_runnable(named, found.resolution)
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
        saved, everywhere = self.read(), self.everywhere()
        here = saved.projects.get(project(folder), Preference())
        agents = _choices(("flag", agent), ("context", context_agent), ("project", here.agent))
        agents += _choices(("global", everywhere.agent))
        agents = [choice.model_copy(update={"value": self._spelt(choice.value)}) for choice in agents]
        chosen = _first(agents).value
        named = self._agents.find(chosen) if chosen and chosen not in runtime_names(self._folders) else None
        own = saved.agents.get(named.name, Preference()) if named else Preference()
        # What a project says of its own agent is not meant for another.
        here = here if self._spelt(here.agent) in (None, chosen) else Preference()
        flag = runtime and known_runtime(runtime, self._folders)
        runtimes = _choices(("flag", flag), ("project", here.runtime), ("agent_preference", own.runtime))
        runtimes += _choices(("global", everywhere.runtime), ("agent", named and named.default_runtime))
        if chosen and not named:
            if flag and flag != chosen:
                message = f"--runtime is for a named agent, and {chosen} is a runtime itself."
                raise ForedeckError(Code.VALIDATION, message, field="runtime")
            runtimes = _choices(("agent", chosen))
        elif not chosen and (plain := _first(runtimes)).value:
            agents.append(plain)
        drifts = _choices(("flag", drift), ("project", here.drift), ("agent_preference", own.drift))
        return Candidates(agents, runtimes, drifts + _choices(("global", everywhere.drift))), named

    def set(self, values: dict[str, str | None], *, folder: str | None = None, agent: str | None = None) -> None:
        """For the project that holds `folder`, for one agent, or else everywhere. None unsets a key."""
        if not (folder or agent) and "agent" in values:
            self._settings.change({"default_agent": values["agent"]}, "value")
            values = {key: value for key, value in values.items() if key != "agent"}

        def change(data: dict[str, Any]) -> None:
            table, key = ("projects", project(folder)) if folder else ("agents", agent)
            (data.setdefault(table, {}).setdefault(key, {}) if key else data).update(values)

        self._change(change)

    def replace_agent(self, old: str, new: str | None) -> None:
        """After a rename; or, with None, a deletion."""

        def change(data: dict[str, Any]) -> None:
            if (own := data.get("agents", {}).pop(old, None)) and new:
                data["agents"][new] = own
            for here in data.get("projects", {}).values():
                if here.get("agent") == old:
                    here.update({"agent": new} if new else dict.fromkeys(here))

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
            apply_changes(document, before, _pruned(after))


@cache
def _files(folders: Folders) -> tuple[YamlFile[Saved], SettingsFile]:
    path, parsed = os.path.join(folders.config, "preferences.yaml"), os.path.join(folders.cache, "preferences")
    return YamlFile(path, _interpret, cache=parsed), SettingsFile(folders)


def _interpret(data: dict[str, Any]) -> Saved:
    def preference(table: Any) -> Any:
        table = lower_case(table or {}, "drift")
        with_runtime: Any = isinstance(table, dict) and table
        if with_runtime and isinstance(with_runtime.get("runtime"), str):
            with_runtime["runtime"] = runtime_name(with_runtime["runtime"])
        return with_runtime or table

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


def _require_runnable(agent: Agent, resolution: Resolution) -> None:
    name, runtimes = agent.name, agent.runtime_names
    if not agent.enabled:
        suggestion = f"foredeck agent edit {name} --enabled"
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
