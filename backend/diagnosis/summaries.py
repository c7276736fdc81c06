"""How providers, MCP servers, jobs and teams stand, from what was last stored about them. Nothing is tried afresh."""

import shlex
from collections.abc import Container, Sequence
from typing import Any

from ..cron.jobs import Jobs, StoredJob, by_next_run
from ..folders import Folders
from ..model.diagnosis import (
    Hint,
    JobPart,
    JobsSummary,
    Part,
    ProviderPart,
    ProvidersSummary,
    ServerPart,
    ServersSummary,
    Standing,
    Subject,
)

Trouble = tuple[str, str, str | None]
"""The cause, the message and the command that mends it."""


def providers(folders: Folders) -> ProvidersSummary:
    from ..providers.store import Providers

    found: list[tuple[Part, Trouble | None]] = []
    for provider in Providers(folders).all():
        health, trouble, this = provider.health, None, shlex.quote(provider.id)
        if provider.problem:
            trouble = "invalid", provider.problem, None
        elif provider.enabled and health and not health.healthy:
            again = f"foredeck config providers health-check {this}"
            trouble = health.trouble or "failed", health.message or "Its last check failed.", again
        elif provider.enabled and health and health.missing_models:
            message = f"It does not offer {', '.join(health.missing_models)}."
            trouble = "missing_models", message, f"foredeck config providers update {this} --model MODEL"
        part = ProviderPart(
            id=provider.id,
            name=provider.name,
            **standing(provider.enabled, trouble, health and f"Answered in {health.latency_ms} ms."),
            checked_at=health and health.checked_at,
            platform=provider.platform,
            models=provider.models,
            latency_ms=health and health.latency_ms,
        )
        found.append((part, trouble))
    return ProvidersSummary(**summed("provider", found))


def servers(folders: Folders) -> ServersSummary:
    from ..library.store import Library
    from ..servers.results import LastTests

    found: list[tuple[Part, Trouble | None]] = []
    shelf, tests = Library(folders).read(), LastTests(folders)
    for capability in shelf.all("mcp"):
        server, trouble, this = shelf.server(capability.id), None, shlex.quote(capability.name)
        test, again = tests.of(server), f"foredeck config mcp test-connection {this}"
        if server.enabled and test and test.needs_login:
            trouble = "login", "It needs a login.", f"foredeck config mcp oauth login {this}"
        elif server.enabled and test and not test.connected:
            trouble = "unreachable", test.message or "It did not connect.", again
        elif server.enabled and test and not test.tools:
            trouble = "no_tools", "It is enabled, and offers no tools.", again
        count = len(test.tools) if test and test.connected else None
        part = ServerPart(
            id=capability.id,
            name=capability.name,
            **standing(server.enabled, trouble, test and f"Offers {count} tool{'s' * (count != 1)}."),
            checked_at=test and test.tested_at,
            tool_count=count,
        )
        found.append((part, trouble))
    return ServersSummary(**summed("mcp", found))


def jobs(all_jobs: Jobs, sessions: Container[str]) -> JobsSummary:
    found: list[tuple[Part, Trouble | None]] = []
    for job in sorted(all_jobs.by_id.values(), key=by_next_run):
        trouble, ended = _job_trouble(job, sessions) if job.enabled else None, job.last_ended
        part = JobPart(
            id=job.id,
            name=job.name,
            **standing(job.enabled, trouble, ended and "Its last run went well.", "It has not run yet."),
            checked_at=ended and ended.ended_at,
            next_run_at=job.awaited,
            last_run=job.runs[-1] if job.runs else None,
        )
        found.append((part, trouble))
    fields = summed("job", found)
    for path in all_jobs.unreadable:
        message = f"{path} is damaged, or of a newer Foredeck, so its job does not run."
        fields["hints"].append(Hint(id=path, subject="job", label="a job", cause="unreadable", message=message))
    return JobsSummary(**fields)


def _job_trouble(job: StoredJob, sessions: Container[str]) -> Trouble | None:
    last, ended = job.runs[-1] if job.runs else None, job.last_ended
    if job.awaited and job.conversation_id and job.conversation_id not in sessions:
        command = f"foredeck config cron jobs update {job.id} --execution-mode new_conversation"
        return "session_deleted", f"Its session, {job.conversation_id}, has been deleted.", command
    going = next((run for run in job.runs if run.status == "running"), None)
    if last and last.status == "skipped" and going and going.conversation_id:
        message = f"Slots are skipped, since run {going.id} is still going."
        return "skipped", message, f"foredeck diagnose conversations get {going.conversation_id}"
    again = f"foredeck config cron jobs run {job.id}"
    if last and last.status == "missed":
        return "missed", f"Its last slot was missed. {last.reason}", again
    if ended and (error := ended.error):
        return "failed", f"Its last run failed: {error.message}", error.details.get("suggested_command", again)
    return None


def standing(
    enabled: bool, trouble: Trouble | None, well: str | None, unknown: str = "It has not been checked."
) -> dict[str, Any]:
    """The `status` and `detail` of a part. `well` is what to say of one that was checked and has no trouble."""
    status: Standing = "failing" if trouble else "off" if not enabled else "ok" if well else "unchecked"
    return {"status": status, "detail": trouble[1] if trouble else (well or unknown) if enabled else ""}


def summed(subject: Subject, found: Sequence[tuple[Part, Trouble | None]]) -> dict[str, Any]:
    """The fields of a summary."""
    return {
        "total": len(found),
        "enabled": sum(part.status != "off" for part, _ in found),
        "failing": sum(part.status == "failing" for part, _ in found),
        "items": [part for part, _ in found],
        "hints": [
            Hint(id=part.id, subject=subject, label=part.name, cause=why[0], message=why[1], suggested_command=why[2])
            for part, why in found
            if why
        ],
    }
