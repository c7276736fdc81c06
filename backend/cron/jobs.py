"""The jobs of a store: a file each, with its history, so that taking a slot and recording its run is one write."""

import asyncio
import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from cronsim import CronSimError
from pydantic import AwareDatetime, model_validator

from ..background import finish_in_thread
from ..config.records import Records
from ..errors import Code, ForedeckError
from ..model.cron import Job, JobRun, JobTerms
from ..model.secrets import hidden
from ..pulse import Pulse
from .slots import Span, Timetable

MOST_JOBS = 500
MOST_RUNS = 100
_RUNS_AHEAD = 3


class StoredJob(JobTerms):
    skill: str | None = None
    anchor: AwareDatetime
    awaited: AwareDatetime | None = None
    """The next slot. None while it is paused, or once it has no more."""
    taken: tuple[Span, ...] = ()
    runs: list[JobRun] = []
    """Oldest first."""

    @model_validator(mode="after")
    def _can_be_followed(self) -> Self:
        try:
            self.timetable.after(self.anchor)
        except (CronSimError, LookupError, ArithmeticError) as error:
            raise ValueError("The schedule is damaged") from error
        return self

    @property
    def timetable(self) -> Timetable:
        return Timetable(self.schedule, self.anchor, self.taken)

    @property
    def prompt(self) -> str:
        return "\n\n".join(filter(None, (self.message, self.skill)))

    @property
    def origin(self) -> str:
        """What the sessions that it starts are marked with."""
        return f"job {self.id}"

    @property
    def last_ended(self) -> JobRun | None:
        return next((run for run in reversed(self.runs) if run.status in ("ok", "error")), None)

    def shown(self) -> Job:
        return Job(
            **{name: getattr(self, name) for name in JobTerms.model_fields},
            skill=hidden(self.skill) if self.skill else None,
            next_runs=self.timetable.coming(self.awaited, _RUNS_AHEAD),
            last_run=self.runs[-1] if self.runs else None,
            failing=bool(self.last_ended and self.last_ended.error),
        )

    def planned(self, moment: datetime) -> Self:
        """Following its schedule from this moment, if it is enabled."""
        return self.model_copy(update={"awaited": self.timetable.after(moment) if self.enabled else None})

    def adding(self, **fields: Any) -> Self:
        """With one more run. Skips in a row share an entry, so they cannot push out the run that causes them."""
        last, run = self.runs[-1] if self.runs else None, JobRun(id=self.runs[-1].id + 1 if self.runs else 1, **fields)
        if last and last.status == run.status == "skipped" and last.reason == run.reason:
            return self.amending(last.id, slots=last.slots + 1)
        return self.model_copy(update={"runs": [*self.runs, run][-MOST_RUNS:]})

    def amending(self, run_id: int, **changes: Any) -> Self:
        runs = [run.model_copy(update=changes) if run.id == run_id else run for run in self.runs]
        return self.model_copy(update={"runs": runs})


def by_next_run(job: StoredJob) -> tuple[bool, datetime]:
    return not job.awaited, job.awaited or job.created_at


class Jobs:
    """Read once: only the store's owner writes them. A change shows only when it is on the disk."""

    def __init__(self, data_folder: str) -> None:
        self.by_id: dict[str, StoredJob] = {}
        self.unreadable: list[str] = []
        """Files that are damaged or of a newer format. They are left as they are."""
        self.changed = Pulse()
        self._records = Records(os.path.join(data_folder, "jobs"), StoredJob)
        self._writing = asyncio.Lock()

    async def load(self) -> Self:
        def read() -> None:
            self.by_id = {job.id: job for job in sorted(self._records.all(), key=lambda job: job.created_at)}
            files = {str(path) for path in Path(self._records.folder).glob("*.json")}
            self.unreadable = sorted(files - set(map(self._records.path, self.by_id)))

        await asyncio.to_thread(read)
        return self

    def get(self, reference: str) -> StoredJob:
        """By id, else by a name that only one has."""
        if job := self.by_id.get(reference):
            return job
        named = [job for job in self.by_id.values() if job.name.casefold() == reference.casefold()]
        if len(named) == 1:
            return named[0]
        several = f"Several jobs are named {reference}: {', '.join(job.id for job in named)}. Give the id."
        code, message = (Code.VALIDATION, several) if named else (Code.JOB_NOT_FOUND, f"There is no job {reference}.")
        raise ForedeckError(code, message, field="job_id", suggested_command="foredeck config cron jobs list")

    def new_id(self) -> str:
        while (job_id := os.urandom(3).hex()) in self.by_id:
            pass
        return job_id

    async def add(self, job: StoredJob) -> None:
        async with self._writing:
            if len(self.by_id) >= MOST_JOBS:
                raise ForedeckError(Code.VALIDATION, f"There are {MOST_JOBS} jobs, which is the limit. Delete some.")
            await self._store(job.id, job)

    async def change(self, reference: str, edit: Callable[[StoredJob], StoredJob]) -> tuple[StoredJob, StoredJob]:
        """The job before and after. `edit` is given the latest, so no change overwrites another."""
        async with self._writing:
            before = self.get(reference)
            if (after := edit(before)) != before:
                await self._store(after.id, after)
            return before, after

    async def remove(self, reference: str) -> StoredJob:
        async with self._writing:
            await self._store((job := self.get(reference)).id, None)
            return job

    async def _store(self, job_id: str, job: StoredJob | None) -> None:
        def write() -> None:  # Both on the thread, so that a caller who hangs up cannot part the memory from the disk.
            if job:
                self._records.put(job_id, job)
                self.by_id = self.by_id | {job_id: job}
            else:
                self._records.drop(job_id)
                self.by_id = {kept.id: kept for kept in self.by_id.values() if kept.id != job_id}

        try:
            await finish_in_thread(write)
        finally:
            self.changed.notify()
