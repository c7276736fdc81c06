"""The words for scheduled jobs, the same in every front end."""

from datetime import datetime
from zoneinfo import ZoneInfo

from rich.text import Text

from ...backend.model.base import now
from ...backend.model.cron import Forecast, Job, JobRun, Schedule
from .layout import badge, facts, lines, table
from .wording import Badge, duration, plural

RUN_BADGES = {
    "running": Badge("●", "running", "busy"),
    "ok": Badge("✓", "ok", "good"),
    "error": Badge("✗", "error", "bad"),
    "skipped": Badge("○", "skipped", "attention"),
    "missed": Badge("○", "missed", "attention"),
}


def job_facts(job: Job, session_label: str | None = None) -> Text:
    session = session_label or job.conversation_id
    rest = "waits for you" if job.unanswered == "wait" else "is rejected"
    coming = [f"{day_text(moment, job.schedule)} · {until(moment)}" for moment in job.next_runs] or [next_run(job)[0]]
    run = job.last_run
    about = facts(
        [
            ("job", (f"{job.id} · {job.name}", "bold")),
            ("when", job.schedule_description),
            *(("" if place else "next", moment) for place, moment in enumerate(coming)),
            ("prompts", f"session {session}" if session else f"a new session of {job.agent}"),
            ("workspace", job.workspace),
            ("allows", f"{job.approve}; the rest {rest}"),
            ("timeout", duration(job.timeout) if job.timeout else None),
            ("skill", plural(job.skill.chars, "character") if job.skill else None),
            ("last run", run and f"{badge(RUN_BADGES[run.status])[0]} · {day_text(run.due_at, job.schedule)}"),
            ("", run and run_note(run)),
        ]
    )
    return lines([about, "", job.message])


def day_text(moment: datetime, schedule: Schedule) -> str:
    return moment.astimezone(ZoneInfo(schedule.tz or "UTC")).strftime("%a %Y-%m-%d %H:%M %Z")


def until(moment: datetime) -> str:
    seconds = (moment - now()).total_seconds()
    return f"in {duration(seconds + 1)}" if seconds > 0 else "due"


def next_run(job: Job) -> tuple[str, str]:
    return (until(job.next_runs[0]), "") if job.next_runs else ("done" if job.enabled else "paused", "dim")


def run_note(run: JobRun) -> str:
    times = f"{plural(run.slots, 'slot')}. " if run.slots > 1 else ""
    return run.error.message if run.error else times + (run.reason or "")


def took(run: JobRun) -> str:
    return duration((run.ended_at - run.started_at).total_seconds()) if run.ended_at and run.started_at else ""


def forecast_text(forecast: Forecast) -> Text:
    rows = [(day_text(moment, forecast.schedule), (until(moment), "dim")) for moment in forecast.next_runs]
    return lines([forecast.schedule_description, table((), rows)])
