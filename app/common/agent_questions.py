"""The questions that a named agent's start can raise: which runtime, and what becomes of drift."""

from typing import TYPE_CHECKING, Any, cast

from ...backend.adapter.base import Backend
from ...backend.commands.base import AnyCommand
from ...backend.commands.drift import ResolveDrift
from ...backend.commands.preferences import SetDefault
from ...backend.errors import Code, ForedeckError
from ...backend.model.agents import DriftPolicy
from ...backend.model.boundaries import DriftEntry
from ...backend.model.sessions import Choice

if TYPE_CHECKING:
    from .remedies import Asker

DRIFT_CODES = (Code.DRIFT_DETECTED, Code.DRIFT_MERGE_CONFLICT, Code.DRIFT_MERGE_UNSUPPORTED)

_ALWAYS = "always "
POLICIES: dict[DriftPolicy, str] = {
    "merge": "Carry it into the agent, for every runtime",
    "keep": "Leave it in this boundary alone",
    "discard": "Write the agent's version, after a backup",
}


async def settle_drift(
    backend: Backend, command: AnyCommand, error: ForedeckError, asker: "Asker"
) -> dict[str, Any] | None:
    """It asks again if a merge fails, or if what was shown has changed meanwhile."""
    from .described.drift import entries_text

    while True:
        details = error.details
        agent, runtime, can_merge = details["agent"], details["runtime"], error.code == Code.DRIFT_DETECTED
        policies: list[DriftPolicy] = [policy for policy in POLICIES if can_merge or policy != "merge"]
        choices = [Choice(id=policy, name=policy.title(), description=POLICIES[policy]) for policy in policies]
        choices += [_always(policy, f"And never ask again for {agent}") for policy in policies if can_merge]
        question = f"{agent} was changed in its {runtime} boundary" if can_merge else "That cannot be merged"
        entries = [DriftEntry.model_validate(entry) for entry in details["entries"]]
        if not (answer := await asker.review(question, entries_text(entries), choices)):
            return None
        policy = cast("DriftPolicy", answer.removeprefix(_ALWAYS))
        fields: dict[str, Any] = {"runtime": runtime, "seen": details["digest"], "field": [e.field for e in entries]}
        if isinstance(command, ResolveDrift):
            return {**fields, "policy": policy}
        try:
            asker.tell((await backend.call(ResolveDrift(name=agent, policy=policy, **fields))).summary)
        except ForedeckError as again:
            if (error := again).code not in DRIFT_CODES:
                raise
            continue
        if answer != policy:
            await backend.call(SetDefault(key="drift", value=policy, profile=agent))
        return {name: None for name in ("drift", "seen") if name in type(command).model_fields}


async def pick_runtime(
    backend: Backend, command: AnyCommand, error: ForedeckError, asker: "Asker"
) -> dict[str, Any] | None:
    """A command that has no --runtime can only go on by a preference."""
    agent, runtimes = error.details["agent"], error.details["runtimes"]
    choices = [Choice(id=name, name=name) for name in runtimes if "runtime" in type(command).model_fields]
    if not isinstance(command, ResolveDrift):
        choices += [_always(name, f"And never ask again for {agent}") for name in runtimes]
    if not (answer := await asker.choose(f"Which runtime for {agent}?", choices)):
        return None
    if answer in runtimes:
        return {"runtime": answer}
    await backend.call(SetDefault(key="runtime", value=answer.removeprefix(_ALWAYS), profile=agent))
    return {}


def _always(value: str, description: str) -> Choice:
    return Choice(id=_ALWAYS + value, name=f"Always {value}", description=description)
