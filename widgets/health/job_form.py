"""The form that adds and edits a scheduled job. It shows the next runs while the schedule is typed."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any, cast, get_args
from zoneinfo import ZoneInfo

from textual.content import Content
from textual.widgets import Static

from ...backend.commands.base import AnyCommand, build
from ...backend.commands.cron import CreateJob, PreviewSchedule, UpdateJob
from ...backend.errors import Code, ForedeckError
from ...backend.model.cron import AtSchedule, CronSchedule, Forecast, Job, Schedule
from ...backend.model.proposals import FormField
from ...backend.model.safe_text import visible
from ...backend.model.sessions import Approve, Choice, Unanswered
from ..dialogs.form import FormDialog, Values
from ..drawing.job_wording import forecast_text
from .forms import CarryOut, choices_of, text_field

_EXAMPLES = "Such as: 0 9 * * 1-5 · every 30m · at 17:30 · in 2h"
_PLACE = ("session", "agent", "workspace")
_PREVIEWED = 3


class JobForm(FormDialog):
    def __init__(
        self,
        old: Job | None,
        usual: Values,
        carry_out: CarryOut,
        forecast: Callable[[PreviewSchedule], Awaitable[Forecast]],
        suggest: Callable[[str, str, Values], Awaitable[Sequence[Choice]]],
    ) -> None:
        """`usual` is what a new job starts out with."""
        self._old, self._forecast = old, forecast
        self._start = start = cast("dict[str, Any]", _as_typed(old) if old else usual)
        self._previewed: object = None

        def field(id: str, title: str, about: str | None = None, **more: Any) -> FormField:
            return text_field(id, title, start.get(id), about, **more)

        fields = [
            field("name", "Name", required=True),
            field("schedule", "When", _EXAMPLES, required=True),
            field("message", "Prompt", required=True),
            field("session", "Session", "Or a new one each time, of this agent and folder:"),
            field("agent", "Agent"),
            field("workspace", "Folder"),
            field("approve", "Allows", "What a run may do unasked.", choices=choices_of(*get_args(Approve))),
            field("unanswered", "The rest", choices=choices_of(*get_args(Unanswered))),
            FormField(id="timeout", title="Timeout (s)", type="number", default=start.get("timeout")),
            field("tz", "Time zone", None if old else "Empty for the machine's."),
        ]

        async def submit(values: Values) -> None:
            await carry_out(self._request(values))

        super().__init__(f"Edit {old.name}" if old else "Add a schedule", fields, suggest=suggest, submit=submit)

    def on_input_changed(self) -> None:
        values = self._values()
        if (asked := {name: values[name] for name in ("schedule", "tz") if name in values}) != self._previewed:
            self._previewed = asked
            self.run_worker(partial(self._preview, asked), group="preview", exclusive=True)

    async def _preview(self, asked: Values) -> None:
        text = _EXAMPLES
        try:
            if "schedule" in asked:
                forecast = await self._forecast(build(PreviewSchedule, {**asked, "count": _PREVIEWED}))
                if self._old and asked.items() <= self._start.items() and self._old.next_runs:
                    forecast = forecast.model_copy(update={"next_runs": self._old.next_runs[:_PREVIEWED]})
                text = forecast_text(forecast).plain
        except ForedeckError as error:
            text = f"? {error.message}"
        self.query(".muted").first(Static).update(Content(visible(text)))

    def _request(self, values: Values) -> AnyCommand:
        """An edit names only what was changed: a schedule that is given again would count its intervals afresh."""
        given: dict[str, Any] = {name: value for name, value in values.items() if value != ""}
        place = {name: given.pop(name) for name in _PLACE if name in given}
        moved = place != {name: self._start[name] for name in _PLACE if name in self._start}
        if "session" in place:
            if any(place.get(name) not in (None, self._start.get(name)) for name in ("agent", "workspace")):
                raise ForedeckError(Code.VALIDATION, "A session has its own agent and folder. Empty it, or them.")
            place = {"session": place["session"]}
        else:
            place["execution_mode"] = "new_conversation"
        if not self._old:
            return build(CreateJob, given | place)
        changed = {name: value for name, value in given.items() if value != self._start.get(name)}
        changed |= {"timeout": 0} if "timeout" in self._start and "timeout" not in given else {}
        return build(UpdateJob, {"job_id": self._old.id, **changed, **(place if moved else {})})


def _as_typed(job: Job) -> Values:
    terms = job.model_dump(include={"name", "message", "agent", "workspace", "approve", "unanswered", "timeout"})
    terms |= {"schedule": _schedule_text(job.schedule), "tz": job.schedule.tz, "session": job.conversation_id}
    return {name: value for name, value in terms.items() if value}


def _schedule_text(schedule: Schedule) -> str:
    if isinstance(schedule, CronSchedule):
        return schedule.expr
    if isinstance(schedule, AtSchedule):
        return f"at {datetime.fromtimestamp(schedule.at_ms / 1000, ZoneInfo(schedule.tz or 'UTC')):%Y-%m-%d %H:%M}"
    seconds = schedule.every_ms // 1000
    unit, length = next(pair for pair in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)) if not seconds % pair[1])
    return f"every {seconds // length}{unit}"
