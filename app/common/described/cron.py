from collections.abc import Sequence
from datetime import datetime
from typing import cast
from zoneinfo import ZoneInfo

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.cron import JobHistory
from ....backend.model.base import Change, Model, Page, now
from ....backend.model.cron import Forecast, Job, JobRun, JobSkill, Schedule
from ....widgets.drawing.layout import Cell, badge, facts, lines, table
from ....widgets.drawing.wording import Badge, age, duration, plural
from ..listings import Layout, laid_out

RUN_BADGES = {
    "running": Badge("●", "running", "busy"),
    "ok": Badge("✓", "ok", "good"),
    "error": Badge("✗", "error", "bad"),
    "skipped": Badge("○", "skipped", "attention"),
    "missed": Badge("○", "missed", "attention"),
}


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(result, Page):
        items = cast("Page[Model]", result).items
        return laid_out(_RUNS if isinstance(command, JobHistory) else JOBS, items, width)
    if isinstance(result, Change):
        change = cast("Change[Job | JobSkill]", result)
        if isinstance(change.after, JobSkill):
            return Text("The job's instructions are saved." if change.after.content else "The job has no instructions.")
        if isinstance(change.before, Job) and not change.after:
            return lines([f"Deleted the job {change.before.name}."])
        return describe(command, change.after, width) if change.after else None
    match result:
        case Job():
            return _job(result)
        case JobRun():
            return laid_out(_RUNS, [result], width)
        case JobSkill():
            return lines([result.content if isinstance(result.content, str) else Text("It has none.", "dim")])
        case Forecast():
            rows = [(_day(moment, result.schedule), (_until(moment), "dim")) for moment in result.next_runs]
            return lines([result.schedule_description, table((), rows)])
        case _:
            return None


def _job(job: Job) -> Text:
    rest = "waits for you" if job.unanswered == "wait" else "is rejected"
    coming = [f"{_day(moment, job.schedule)} · {_until(moment)}" for moment in job.next_runs] or [_next(job)[0]]
    run = job.last_run
    about = facts(
        [
            ("job", (f"{job.id} · {job.name}", "bold")),
            ("when", job.schedule_description),
            *(("" if place else "next", moment) for place, moment in enumerate(coming)),
            ("prompts", f"session {job.conversation_id}" if job.conversation_id else f"a new session of {job.agent}"),
            ("workspace", job.workspace),
            ("allows", f"{job.approve}; the rest {rest}"),
            ("timeout", duration(job.timeout) if job.timeout else None),
            ("skill", plural(job.skill.chars, "character") if job.skill else None),
            ("last run", run and f"{badge(RUN_BADGES[run.status])[0]} · {_day(run.due_at, job.schedule)}"),
            ("", run and _why(run)),
        ]
    )
    return lines([about, "", job.message])


def _day(moment: datetime, schedule: Schedule) -> str:
    return moment.astimezone(ZoneInfo(schedule.tz or "UTC")).strftime("%a %Y-%m-%d %H:%M %Z")


def _until(moment: datetime) -> str:
    seconds = (moment - now()).total_seconds()
    return f"in {duration(seconds + 1)}" if seconds > 0 else "due"


def _next(job: Job) -> tuple[str, str]:
    return (_until(job.next_runs[0]), "") if job.next_runs else ("done" if job.enabled else "paused", "dim")


def _why(run: JobRun) -> str:
    times = f"{plural(run.slots, 'slot')}. " if run.slots > 1 else ""
    return run.error.message if run.error else times + (run.reason or "")


def _job_row(job: Job) -> Sequence[Cell]:
    last = badge(RUN_BADGES[job.last_run.status]) if job.last_run else ""
    where = f"session {job.conversation_id}" if job.conversation_id else f"new {job.agent}"
    return (job.id, "dim"), job.name, _next(job), last, job.schedule_description, where


def _run_row(run: JobRun) -> Sequence[Cell]:
    took = duration((run.ended_at - run.started_at).total_seconds()) if run.ended_at and run.started_at else ""
    why = _why(run) or "Asked for." * run.manual
    return str(run.id), badge(RUN_BADGES[run.status]), f"{age(run.due_at)} ago", took, run.conversation_id or "", why


JOBS = Layout(
    "No jobs. Make one with `config cron jobs create`.",
    ("ID", "NAME", "NEXT", "LAST", "WHEN", "PROMPTS"),
    _job_row,
    ("PROMPTS",),
)
_RUNS = Layout("It has not run yet.", ("RUN", "STATUS", "DUE", "TOOK", "SESSION", "NOTE"), _run_row, ("TOOK",))
