"""Fits a runtime out as the agent that was chosen."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..folders import Folders
from ..model.boundaries import Resolved
from ..model.library import McpServer
from ..runtimes.catalogue import Runtime
from ..runtimes.launch import Launch
from .choosing import Chosen

if TYPE_CHECKING:
    from .provider import Wired


@dataclass(frozen=True)
class Start:
    launch: Launch
    home_env: Mapping[str, str] = field(default_factory=dict[str, str])
    """The variables that lead to the boundary, if there is one."""
    wired: "Wired | None" = None
    briefing: str = ""
    """The set-up that no file delivers."""
    servers: list[McpServer] = field(default_factory=list[McpServer])
    """Those that no file delivers."""
    kept: list[str] = field(default_factory=list[str])
    resolved: Resolved | None = None
    warnings: list[str] = field(default_factory=list[str])

    @property
    def remarks(self) -> list[str]:
        return [self.resolved.summary, *self.warnings] if self.resolved else self.warnings


def fit_out(chosen: Chosen, launch: Launch, folders: Folders, *, has_servers: bool = False) -> Start:
    """It blocks, and writes the boundary. The workspace must be trusted. `has_servers` is about the session's own."""
    if not (agent := chosen.agent):
        return _vouched(Start(launch)) if has_servers else Start(launch)
    from .loadout import Loadout  # A plain agent needs none of these.
    from .provider import wire
    from .routes import Routes
    from .settling import settings_for, settle

    runtime, wish = launch.runtime, chosen.wish
    wired = wire(agent, launch, folders, wish.model, shared_home=wish.shared_home)
    if chosen.has_boundary:
        settings = settings_for(runtime, wired and wired.wiring)
        boundary, resolved = settle(agent, runtime, folders, chosen.terms, settings)
        loadout, routes, kept = boundary.loadout, boundary.routes, [part.fingerprint for part in boundary.drifted]
        housed = replace(launch, env={**launch.env, **boundary.env})
        start = Start(wired.applied(housed) if wired else housed, boundary.env, wired, kept=kept, resolved=resolved)
    else:
        loadout = Loadout.of(agent, folders)
        routes, start = Routes.of(loadout, None, folders), Start(launch, briefing=loadout.briefing)
    servers = [loadout.servers[name].model_copy(update={"name": name}) for name in routes.over_acp]
    start = replace(start, servers=servers, warnings=[lacks_transport(runtime, name) for name in routes.unsupported])
    return _vouched(start) if has_servers or servers or routes.written else start


def lacks_transport(runtime: Runtime, server: str) -> str:
    return f"{runtime.name} lacks the transport of the MCP server {server}, so that is left out."


def why_not_vouched(runtime: Runtime, workspace: str, user_home: str) -> str | None:
    """Outside a boundary, a runtime that trusts a folder also loads a file that no one has been asked about."""
    folders = (folder for folder in (Path(workspace), *Path(workspace).parents) if folder != Path(user_home))
    found = (path for folder in folders for name in runtime.trusting_loads if os.path.isfile(path := folder / name))
    path = next(found, None)
    return (
        path
        and f"{runtime.name} starts MCP servers here only if you trust the folder in it, since it would load {path}."
    )


def _vouched(start: Start) -> Start:
    launch = start.launch
    if not start.home_env and (why := why_not_vouched(launch.runtime, launch.cwd, launch.env.get("HOME", "/"))):
        return replace(start, warnings=[*start.warnings, why])
    return replace(
        start, launch=replace(launch, env={**launch.env, **launch.runtime.trusting_env, **launch.runtime.waiting_env})
    )
