"""The lists of scheduled jobs, and of a job's runs."""

from collections.abc import Mapping

from rich.text import Text
from textual.binding import Binding

from ...backend.model.cron import Job, JobRun
from ...backend.model.safe_text import one_line
from ..drawing.job_wording import RUN_BADGES, job_facts, next_run, run_note, took
from ..drawing.wording import Badge, age
from ..records import EditableList, RecordList, Summary
from ..rows import spread


class JobList(EditableList[Job]):
    TITLE = "Schedules"
    BINDINGS = [
        Binding("r", "want('run')", "Run a job now", id="job.run"),
        Binding("h", "want('history')", "Go to its history", id="job.history"),
        Binding("o", "want('session')", "Open the session of its last run", id="job.session"),
    ]

    labels: Mapping[str, str] = {}
    """Of sessions, by id."""

    def offers(self, action: str, record: Job) -> bool:
        return bool({"history": record.last_run, "session": session_of(record)}.get(action, True))

    def summary(self, record: Job) -> Summary:
        state, coming = Badge("○", "not run yet", "quiet"), next_run(record)[0]
        if run := record.last_run:
            state = RUN_BADGES[run.status]
            state = state if run.status == "running" else state._replace(word=f"{state.word} {age(run.due_at)} ago")
        state = state if record.enabled else state._replace(mark="‖")
        return Summary(record.name, state, record.schedule_description, "next " * bool(record.next_runs) + coming)

    def details(self, record: Job, width: int) -> Text:
        return job_facts(record, self.labels.get(record.conversation_id or ""))


def session_of(job: Job) -> str | None:
    return (job.last_run and job.last_run.conversation_id) or job.conversation_id


class RunList(RecordList[JobRun]):
    ROW_HEIGHT = 1
    KEEPS_CURSOR = False
    TITLE = "History"
    BINDINGS = [Binding("enter,o", "want('open')", "Open the session of a run", id="run.open")]

    def draw(self, key: str, part: int, width: int) -> Text:
        run, style = self.records[key], self.palette.style
        state, note = RUN_BADGES[run.status], run_note(run) or "Asked for." * run.manual
        when = f"{age(run.due_at):>4} ago  "
        left = Text.assemble((f"{state.mark} {state.word:8}", style(state.tone)), when, one_line(note))
        return spread(left, Text(took(run), style("quiet")), width)
