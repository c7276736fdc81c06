"""What a start would do, worked out without writing or starting anything."""

import os
from collections.abc import Iterator, Mapping

from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.agents import Agent
from ..model.boundaries import BoundarySummary, FieldMapping, RunPreview
from ..model.library import McpServer
from ..runtimes.catalogue import Runtime
from ..runtimes.trust import Trust
from . import keys
from .boundary import Boundary
from .choosing import Chosen, runtime_for
from .loadout import Loadout
from .provider import wire, wiring_for
from .routes import Routes
from .settling import settings_for, survey
from .showing import drift_of
from .start import why_not_vouched

_BRIEFED = "As a system prompt if the runtime offers one, else ahead of the first prompt."
_BRIEFED_BY_ARGUMENT = "On the runtime's command line."


def mapping(
    agent: Agent, runtime_name: str, folders: Folders, *, shared_home: bool = False, over_acp: bool = True
) -> list[FieldMapping]:
    """How each field that the agent sets reaches a runtime. Without `over_acp`, in the runtime's own interface."""
    runtime, loadout = runtime_for(runtime_name, folders), Loadout.of(agent, folders)
    home = None if shared_home else runtime.home
    routes, found = Routes.of(loadout, home and home.dialect, folders), list[FieldMapping]()
    briefed = _BRIEFED if over_acp else _BRIEFED_BY_ARGUMENT

    def add(field: str, native: str, rendered: str) -> None:
        status, note = ("native", native) if home else ("rendered_as_instructions", rendered)
        found.append(FieldMapping(field=field, status=status, note=note))

    for name, value in agent.identity:
        if value and name != "name":
            found.append(FieldMapping(field=f"identity.{name}", status="ignored", note="The runtime is not told."))
    for field in dict.fromkeys(passage.field for passage in loadout.passages if passage.text):
        add(f"instructions.{field}", f"In {home and home.instructions}.", briefed)
    for name, skill in loadout.skills.items():
        built_in = "Built in. " * skill.is_built_in
        add(f"skills.{name}", f"{built_in}The whole folder, in skills/.", f"{built_in}Listed, with the path to read.")
    found += (_server(name, server, runtime, routes, over_acp) for name, server in loadout.servers.items())
    return [*found, *_model(agent, runtime, folders, shared_home, over_acp)]


def _server(name: str, server: McpServer, runtime: Runtime, routes: Routes, over_acp: bool) -> FieldMapping:
    field, lost = f"mcp.{name}", [key for key in server.extra if key not in routes.written.get(name, {})]
    without = f" Without {', '.join(lost)}." * bool(lost)
    if name in routes.switched_off:
        return FieldMapping(field=field, status="ignored", note="It is switched off.")
    if name in routes.written and runtime.home:
        return FieldMapping(field=field, status="native", note=f"In {runtime.home.servers_file}.{without}")
    if name in routes.unsupported or (
        runtime.home and server.url and server.transport not in runtime.home.dialect.addresses
    ):
        return FieldMapping(field=field, status="unsupported", note=f"{runtime.name} lacks {server.transport}.")
    if not over_acp:
        return FieldMapping(field=field, status="unsupported", note=f"Only in a session: {routes.over_acp[name]}.")
    condition = f" Only if the runtime offers {server.transport}." * bool(server.url and not runtime.home)
    return FieldMapping(field=field, status="native", note=f"Over ACP: {routes.over_acp[name]}.{condition}{without}")


def _model(
    agent: Agent, runtime: Runtime, folders: Folders, shared_home: bool, over_acp: bool
) -> Iterator[FieldMapping]:
    if agent.provider:
        try:
            wiring_for(agent, runtime, folders, shared_home=shared_home)
            yield FieldMapping(field="provider", status="native", note="Through its environment, with no login.")
        except ForedeckError as error:
            yield FieldMapping(field="provider", status="unsupported", note=error.message)
            return
    if agent.model:
        how = "Asked of the provider." if agent.provider else "Chosen at the start." if over_acp else "As --model."
        yield FieldMapping(field="model", status="native", note=how)


def preview(
    chosen: Chosen, workspace: str, home: str, env: Mapping[str, str], folders: Folders, *, over_acp: bool = True
) -> RunPreview:
    """What would stop the start is among the warnings."""
    agent, runtime, wish, user_home = chosen.agent, chosen.runtime, chosen.wish, env.get("HOME", "/")
    plain, warnings = RunPreview(agent=chosen.name, runtime=runtime.name, resolution=chosen.resolution), list[str]()
    wiring = None
    try:
        launch = chosen.plan(workspace, env, folders)
        wired = agent and wire(agent, launch, folders, wish.model, shared_home=wish.shared_home)
        wiring = wired and wired.wiring
        Trust(folders, user_home).require(workspace, home, runtime)
    except ForedeckError as error:
        if error.code == Code.AGENT_NOT_FOUND:
            raise
        warnings.append(error.message.replace("was not started", "will not start"))
    if not agent:
        return plain.model_copy(update={"warnings": warnings})
    fields = mapping(agent, chosen.program, folders, shared_home=wish.shared_home, over_acp=over_acp)
    if not chosen.has_boundary:
        warnings.append(f"There is no boundary: {runtime.name} also uses your own settings, skills and login.")
        warnings += filter(None, [why_not_vouched(runtime, workspace, user_home) if agent.mcp else None])
        return plain.model_copy(update={"mapping": fields, "warnings": warnings})
    boundary = survey(agent, runtime, folders)
    drift, summary = drift_of(boundary), _summary(boundary, user_home)
    replaced = chosen.terms.undecided(boundary) if chosen.terms.policy in ("discard", "merge") else []
    paths = [part.path for part in boundary.parts if part.is_due or part in replaced]
    paths += [boundary.places.servers] * bool(keys.differing(boundary.places.servers, settings_for(runtime, wiring)))
    if summary.is_new and not agent.provider:
        warnings.append("A new boundary has no login yet, unless a key is in the environment.")
    if chosen.terms.undecided(boundary) and not chosen.terms.policy:
        warnings.append("Drift will stop the start. Pass --drift keep, discard or merge.")
    return RunPreview(
        agent=agent.name,
        runtime=runtime.name,
        write_paths=list(dict.fromkeys(paths)),
        boundary=summary,
        mapping=fields,
        warnings=[*warnings, *filter(None, [boundary.home.caveat])],
        drift=drift.entries,
        digest=drift.digest,
        resolution=chosen.resolution,
    )


def _summary(boundary: Boundary, user_home: str) -> BoundarySummary:
    return BoundarySummary(
        state_dir=boundary.folder,
        env_keys=list(boundary.env),
        is_new=not os.path.isdir(boundary.folder),
        still_reads=[os.path.join(user_home, path) for path in boundary.home.still_reads],
    )
