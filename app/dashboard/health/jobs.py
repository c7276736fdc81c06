"""The Health tab's page for scheduled jobs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import on

from ....backend.commands.base import AnyCommand
from ....backend.commands.completion import Complete
from ....backend.commands.cron import DeleteJob, GetJob, JobHistory, ListJobs, RunJob, UpdateJob
from ....backend.model.cron import Job, JobRun
from ....backend.model.diagnosis import Diagnosis
from ....backend.model.sessions import Choice
from ....widgets.bars import Hint
from ....widgets.dialogs.form import Values
from ....widgets.drawing.job_wording import run_note
from ....widgets.drawing.layout import lines
from ....widgets.health.job_form import JobForm
from ....widgets.health.jobs import JobList, RunList, session_of
from ....widgets.records import RecordPane
from ....widgets.rows import RowList
from .. import creating
from .page import RecordsPage

if TYPE_CHECKING:
    from .tab import HealthTab


class JobsPage(RecordsPage[Job]):
    TITLE = "Schedules"
    DEFAULT_CSS = "JobsPage RunList { height: 1fr; }"

    def __init__(self, tab: "HealthTab") -> None:
        jobs, runs = JobList(tab.desk.window.palette), RunList(tab.desk.window.palette)
        super().__init__(tab, RecordPane(jobs, runs))
        self.jobs, self.runs = jobs, runs
        self.flows = {
            "add": self.edit,
            "open": self._open,
            "run": lambda job: self.run_now(job.id),
            "history": self._go_to_history,
            "session": self._open_session,
            "toggle": lambda job: self.desk.call(UpdateJob(job_id=job.id, enabled=not job.enabled)),
            "delete": self._delete,
        }

    async def load(self, found: Diagnosis) -> None:
        empty = f"No schedules. {self.desk.keymap.name('health.add')} adds a prompt that is sent at set times."
        self.jobs.labels = {id: session.label for id, session in self.desk.sessions.items()}
        self.show((await self.desk.backend.call_if_up(ListJobs())).items, empty)
        if job := self.pane.rows.record:
            runs = (await self.desk.backend.call_if_up(JobHistory(job_id=job.id))).items
            if job.id == self.pane.rows.cursor:
                self.runs.empty = f"It has not run yet. {self.desk.keymap.name('job.run')} runs it now."
                self.runs.cursor = self.runs.cursor if self.runs.has_focus else None
                self.runs.show(runs)

    def hints(self) -> Sequence[Hint | None]:
        if self.runs.has_focus:
            has_session = self.runs.record and self.runs.record.conversation_id
            return [self.desk.keymap.hint("run.open", "open its session" if has_session else "read why")]
        chosen = self.pane.rows.record
        return self.offered(
            ("add", "health.add", "new"),
            ("open", "health.edit", "edit"),
            ("run", "job.run", "run now"),
            ("toggle", "health.toggle", "pause" if chosen and chosen.enabled else "resume"),
            ("history", "job.history", "history"),
            ("delete", "health.delete", "delete"),
            ("session", "job.session", "session"),
        )

    def on_descendant_focus(self) -> None:
        self.set_class(self.desk.frame.focused is self.runs, "-history")

    @on(RowList.Moved, "JobList")
    @on(RowList.Chosen, "JobList")
    def _moved(self) -> None:
        self.runs.empty = ""
        self.runs.show([])
        self.tab.reload()

    async def run_now(self, id: str) -> None:
        if (run := await self.desk.call(RunJob(job_id=id))).status == "skipped":
            self.desk.window.notify(run_note(run), severity="warning")

    async def edit(self, id: str | None = None) -> None:
        desk = self.desk

        async def save(request: AnyCommand) -> None:
            self.point_at((await desk.call(request)).after.id)

        await desk.fetch_settings()
        old = await desk.call(GetJob(job_id=id)) if id else None
        if old and (session := desk.sessions.get(old.conversation_id or "")) and session.name:
            old = old.model_copy(update={"conversation_id": session.name})
        approve = "none" if desk.settings.current().approve == "none" else "reads"
        usual: Values = {"workspace": creating.workspace(desk), "approve": approve, "unanswered": "wait"}
        usual |= {"agent": desk.session.agent, "workspace": desk.session.home} if desk.session else {}
        await desk.dialogs.ask("The schedule's form is ready.", JobForm(old, usual, save, desk.call, self._suggest))

    async def _suggest(self, field: str, typed: str, _: Values) -> list[Choice]:
        if field not in ("session", "agent", "workspace"):
            return []
        found = await self.desk.backend.call(Complete(source="path" if field == "workspace" else field, text=typed))
        return [Choice(id=value.id, name=value.id, description=value.help or None) for value in found.items]

    async def _open(self, record: Job | JobRun) -> None:
        if isinstance(record, Job):
            await self.edit(record.id)
        elif record.conversation_id:
            self.open_session(record.conversation_id)
        else:
            await self.desk.dialogs.read(f"Run {record.id}", lines([run_note(record) or "It has no session yet."]))

    async def _open_session(self, job: Job) -> None:
        self.open_session(session_of(job))

    async def _go_to_history(self, _: Job) -> None:
        self.add_class("-history")
        self.desk.frame.set_focus(self.runs)

    async def _delete(self, job: Job) -> None:
        if await self.desk.dialogs.confirm(f"Delete the job {job.name} and its history? Its sessions stay."):
            await self.desk.call(DeleteJob(job_id=job.id))
