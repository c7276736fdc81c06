"""Scheduled jobs and their runs."""

from datetime import datetime
from typing import Any, Literal, cast

from pydantic import ConfigDict, Field

from .base import Model
from .secrets import Redacted
from .sessions import Approve, Failure, Unanswered

ExecutionMode = Literal["existing", "new_conversation"]
RunStatus = Literal["running", "ok", "error", "skipped", "missed"]


class _Schedule(Model):
    model_config = ConfigDict(extra="forbid")

    tz: str | None = Field(default=None, description="An IANA time zone. By default the machine's.")


class CronSchedule(_Schedule):
    kind: Literal["cron"] = "cron"
    expr: str = Field(max_length=500, description="Minute, hour, day of the month, month and day of the week.")


class EverySchedule(_Schedule):
    kind: Literal["every"] = "every"
    every_ms: int = Field(description="From a minute to a year, counted from when the schedule was set.")


class AtSchedule(_Schedule):
    kind: Literal["at"] = "at"
    at_ms: int = Field(description="Milliseconds since 1970.")


Schedule = CronSchedule | EverySchedule | AtSchedule
_KINDS: dict[str, type[Schedule]] = {"cron": CronSchedule, "every": EverySchedule, "at": AtSchedule}


def by_kind(given: Any) -> Any:
    """An object as the schedule that its `kind` names, so that an error is about that kind's fields alone."""
    if not isinstance(given, dict):
        return given
    if not (model := _KINDS.get(str(cast("dict[str, Any]", given).get("kind")))):
        raise ValueError("kind must be cron, every or at")
    return model.model_validate(given)


class JobRun(Model):
    id: int
    status: RunStatus
    manual: bool = Field(default=False, description="Someone asked for it, outside the schedule.")
    due_at: datetime
    slots: int = Field(default=1, description="How many slots in a row were missed or skipped, from `due_at` on.")
    started_at: datetime | None = None
    ended_at: datetime | None = None
    conversation_id: str | None = None
    turn: int | None = None
    reason: str | None = Field(default=None, description="Why it was missed or skipped.")
    error: Failure | None = None


class JobTerms(Model):
    """What a person decides about a job."""

    id: str
    name: str
    enabled: bool = True
    schedule: Schedule
    schedule_description: str = Field(description="The schedule in words.")
    message: str
    execution_mode: ExecutionMode
    conversation_id: str | None = Field(default=None, description="The session that an `existing` job prompts.")
    agent: str
    workspace: str
    runtime: str | None = Field(default=None, description="For new sessions. By default the agent's own choice.")
    shared_home: bool = False
    download: bool = Field(default=False, description="A missing runtime may be downloaded.")
    approve: Approve
    unanswered: Unanswered = "wait"
    timeout: float | None = None
    grace_minutes: int = Field(default=60, description="How late a run may still start.")
    created_by: Literal["user", "agent"] = "user"
    created_at: datetime


class Job(JobTerms):
    skill: Redacted | None = Field(default=None, description="Whether it has extra instructions, and how long.")
    next_runs: list[datetime] = Field(description="In the job's time zone. Empty if it is paused or done.")
    last_run: JobRun | None = None
    failing: bool = Field(default=False, description="The last run that ended did so in an error.")


class JobSkill(Model):
    id: str = Field(description="The job.")
    content: str | Redacted | None = None


class Forecast(Model):
    schedule: Schedule
    schedule_description: str
    next_runs: list[datetime]
