from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.cron import JobHistory
from ....backend.model.base import Change, Model, Page
from ....backend.model.cron import Forecast, Job, JobRun, JobSkill
from ....widgets.drawing.job_wording import RUN_BADGES, forecast_text, job_facts, next_run, run_note, took
from ....widgets.drawing.layout import Cell, badge, lines
from ....widgets.drawing.wording import age
from ..listings import Layout, laid_out, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(result, Page):
        return paged(_RUNS if isinstance(command, JobHistory) else JOBS, cast("Page[Model]", result), width)
    if isinstance(result, Change):
        change = cast("Change[Job | JobSkill]", result)
        if isinstance(change.after, JobSkill):
            return Text("The job's instructions are saved." if change.after.content else "The job has no instructions.")
        if isinstance(change.before, Job) and not change.after:
            return lines([f"Deleted the job {change.before.name}."])
        return describe(command, change.after, width) if change.after else None
    match result:
        case Job():
            return job_facts(result)
        case JobRun():
            return laid_out(_RUNS, [result], width)
        case JobSkill():
            return lines([result.content if isinstance(result.content, str) else Text("It has none.", "dim")])
        case Forecast():
            return forecast_text(result)
        case _:
            return None


def _job_row(job: Job) -> Sequence[Cell]:
    last = badge(RUN_BADGES[job.last_run.status]) if job.last_run else ""
    where = f"session {job.conversation_id}" if job.conversation_id else f"new {job.agent}"
    return (job.id, "dim"), job.name, next_run(job), last, job.schedule_description, where


def _run_row(run: JobRun) -> Sequence[Cell]:
    why = run_note(run) or "Asked for." * run.manual
    return (
        str(run.id),
        badge(RUN_BADGES[run.status]),
        f"{age(run.due_at)} ago",
        took(run),
        run.conversation_id or "",
        why,
    )


JOBS = Layout(
    "No jobs. Make one with `schedule create`.",
    ("ID", "NAME", "NEXT", "LAST", "WHEN", "PROMPTS"),
    _job_row,
    ("PROMPTS",),
)
_RUNS = Layout("It has not run yet.", ("RUN", "STATUS", "DUE", "TOOK", "SESSION", "NOTE"), _run_row, ("TOOK",))
