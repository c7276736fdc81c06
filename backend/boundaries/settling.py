"""Brings a boundary up to date with its agent, and deals with drift as the person has chosen."""

import os
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from typing import Any

from ..agents.store import Agents
from ..errors import Code, ForedeckError
from ..files import require_lock
from ..folders import Folders
from ..model.agents import Agent
from ..model.boundaries import DriftEntry, Resolved
from ..model.phrases import some
from ..runtimes.catalogue import Runtime
from ..runtimes.wirings import Wiring
from .boundary import Boundary
from .keys import Key
from .loadout import Loadout
from .parts import Part, digest_of
from .places import boundaries_folder
from .terms import Terms

_LOCK_SECONDS = 30


def survey(agent: Agent, runtime: Runtime, folders: Folders) -> Boundary:
    with _naming(agent, runtime):
        return Boundary(Loadout.of(agent, folders), runtime, folders)


def settle(
    agent: Agent, runtime: Runtime, folders: Folders, terms: Terms, settings: Mapping[Key, Any]
) -> tuple[Boundary, Resolved | None]:
    def current() -> Boundary:
        """Read under the lock: another start may just have merged into the agent."""
        return survey(Agents(folders).by_uid(agent.uid) or agent, runtime, folders)

    folder = boundaries_folder(folders, agent.uid)
    with require_lock(os.path.join(folder, "lock"), _LOCK_SECONDS, folder), _naming(agent, runtime):
        boundary = current()
        if not (parts := terms.undecided(boundary)):
            boundary.write(settings)
            return boundary, None
        if terms.seen not in (None, digest_of(parts), digest_of(boundary.drifted)):
            raise _stop(Code.DRIFT_DETECTED, boundary, parts, "It has changed again since you looked.")
        if not terms.policy:
            raise _stop(Code.DRIFT_DETECTED, boundary, parts, "Pass --drift keep, discard or merge.")
        backup, notes = None, list[str]()
        if terms.policy == "keep":
            boundary.write(settings, keeping=parts * terms.lasting)
        else:
            if terms.policy == "merge":
                notes = _merge(boundary, parts, folders)
            else:
                backup = boundary.back_up(parts)
            boundary = _overwrite(current(), parts, settings)
        fields = [part.field for part in parts]
        names = {"id": f"{agent.name}/{runtime.name}", "agent": agent.name, "runtime": runtime.name}
        return boundary, Resolved(**names, policy=terms.policy, fields=fields, backup=backup, notes=notes)


def _overwrite(boundary: Boundary, dealt_with: list[Part], settings: Mapping[Key, Any]) -> Boundary:
    """An editor takes no lock, so only what is still as it was merged or backed up is replaced."""
    before = {part.field: part.on_disk for part in dealt_with}
    parts = [part for part in boundary.drifted if part.field in before]
    if any(part.on_disk != before[part.field] for part in parts):
        raise _stop(Code.DRIFT_DETECTED, boundary, parts, "It changed again just now.")
    boundary.write(settings, overwriting=parts)
    return boundary


def _merge(boundary: Boundary, parts: list[Part], folders: Folders) -> list[str]:
    from .merging import Conflict, Merge, Step, Unmappable

    merge, steps, reasons = Merge(boundary, folders), list[Step](), dict[str, str]()
    code = Code.DRIFT_MERGE_UNSUPPORTED
    for part in parts:
        try:
            steps.append(merge.plan(part))
        except (Conflict, Unmappable) as why:
            reasons[part.field] = str(why)
            code = Code.DRIFT_MERGE_CONFLICT if isinstance(why, Conflict) else code
    if reasons:
        said = " ".join(f"{field}: {reason}." for field, reason in list(reasons.items())[:3])
        raise _stop(
            code,
            boundary,
            parts,
            f"Nothing was merged. {said} Edit either side, or keep or discard the change.",
            reasons,
        )
    for step in steps:
        step()
    return merge.notes


def _stop(
    code: Code, boundary: Boundary, parts: list[Part], advice: str, reasons: Mapping[str, str] = {}
) -> ForedeckError:
    from .showing import entry_of

    agent, runtime = boundary.agent.name, boundary.runtime.name
    entries: list[DriftEntry] = [entry_of(boundary, part, reasons.get(part.field)) for part in parts]
    fields = some([part.field for part in parts], 5)
    return ForedeckError(
        code,
        f"The boundary of {agent} for {runtime} was changed outside Foredeck: {fields}. {advice}",
        field="drift",
        agent=agent,
        runtime=runtime,
        entries=[entry.model_dump(mode="json") for entry in entries],
        digest=digest_of(parts),
        suggested_command=f"foredeck drift show {agent} --runtime {runtime}",
    )


@contextmanager
def _naming(agent: Agent, runtime: Runtime) -> Generator[None]:
    try:
        yield
    except (ForedeckError, OSError) as cause:
        if (error := ForedeckError.of(cause)).code not in (Code.CONFIG_INVALID, Code.IO_FAILURE):
            raise
        message = f"{agent.name} cannot be set up for {runtime.name}. {error.message}"
        details = {**error.details, "agent": agent.name, "runtime": runtime.name}
        raise ForedeckError(Code.RUNTIME_PLAN_FAILURE, message, **details) from None


def settings_for(runtime: Runtime, wiring: Wiring | None) -> dict[Key, Any]:
    """Set at every start. A runtime rewrites these by itself, so a change to them is no drift."""
    return {**(runtime.home.settings if runtime.home else {}), **(wiring.settings if wiring else {})}
