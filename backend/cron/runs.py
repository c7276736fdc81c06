"""Starts each job's run when it is due, and records how it went."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from ..errors import Code, ForedeckError
from ..model.base import now
from ..model.cron import JobRun
from ..model.sessions import Failure
from ..pulse import Pulse
from ..redaction import scrub
from .jobs import Jobs, StoredJob

_LONGEST_NAP = 30
"""A timer stands still while the machine sleeps, and does not hear that the clock was set."""
_PUNCTUAL = timedelta(minutes=1)
_CUT_OFF = ForedeckError(Code.DAEMON_UNAVAILABLE, "The daemon stopped during this run. It is not run again.")
_LONGEST_MESSAGE = 500

Note = Callable[..., Awaitable[None]]
"""Takes fields of a run as they become known."""
Perform = Callable[[StoredJob, Note], Awaitable[None]]

logger = logging.getLogger(__name__)


class Runs:
    def __init__(self, jobs: Jobs, perform: Perform, ended: Pulse) -> None:
        self.jobs = jobs
        self.clock: Callable[[], datetime] = now
        self.going: dict[str, asyncio.Task[None]] = {}
        """By job."""
        self._perform = perform
        self._ended = ended
        self._starting = asyncio.Lock()
        self._looked_at: datetime | None = None

    @property
    def has_work(self) -> bool:
        return bool(self.going) or any(job.awaited for job in self.jobs.by_id.values())

    async def serve(self) -> None:
        try:
            await self.recover()
            while True:
                seen = self.jobs.by_id
                nap = await self.tick()
                if self.jobs.by_id is seen:  # Otherwise the pulse of that change has gone by.
                    with suppress(TimeoutError):
                        async with asyncio.timeout(nap):
                            await self.jobs.changed.wait()
        finally:
            for task in (going := list(self.going.values())):
                task.cancel()
            await asyncio.gather(*going, return_exceptions=True)

    async def recover(self) -> None:
        """Close the runs that an earlier daemon was killed in."""
        for job in self.jobs.by_id.values():
            for run in job.runs:
                if run.status == "running" and job.id not in self.going:
                    await self._end(job.id, run.id, _CUT_OFF)

    async def tick(self) -> float | None:
        """Start what is due. Returns the seconds until it should look again, or None if no job waits."""
        stuck, moment = set[str](), self.clock()
        may_have_gone_back, self._looked_at = not self._looked_at or moment < self._looked_at, moment
        for job in self.jobs.by_id.values():
            if job.awaited and (job.awaited <= moment or may_have_gone_back):
                try:
                    await self._begin(job.id, self._advanced)
                except (ForedeckError, OSError) as error:  # A slot that cannot be recorded is not run.
                    self._unrecorded(job.id, error)
                    stuck.add(job.id)
        waits = [
            _LONGEST_NAP if job.id in stuck else (job.awaited - self.clock()).total_seconds()
            for job in self.jobs.by_id.values()
            if job.awaited
        ]
        return min(*waits, _LONGEST_NAP) if waits else None

    async def run_now(self, reference: str) -> JobRun:
        """Outside the schedule, which goes on as before."""
        job = await self._begin(reference, lambda job: self._with_run(job, self.clock(), manual=True))
        return job.runs[-1]

    def _advanced(self, job: StoredJob) -> StoredJob:
        moment, timetable = self.clock(), job.timetable
        if not job.awaited or job.awaited > moment:
            return _replanned(job, moment)
        due = timetable.due(job.awaited, moment, max(timedelta(minutes=job.grace_minutes), _PUNCTUAL))
        if due.missed:
            reason = "The daemon was not running, the machine slept, or the clock was set forward."
            job = job.adding(status="missed", due_at=job.awaited, slots=due.missed, reason=reason)
        if due.slot:
            job, timetable = self._with_run(job, due.slot), timetable.taking(due.slot)
        return job.model_copy(update={"awaited": timetable.after(moment), "taken": timetable.taken})

    def _with_run(self, job: StoredJob, due_at: datetime, *, manual: bool = False) -> StoredJob:
        if job.id in self.going:
            return job.adding(status="skipped", due_at=due_at, manual=manual, reason="The run before was still going.")
        return job.adding(status="running", due_at=due_at, manual=manual, started_at=self.clock())

    async def _begin(self, reference: str, edit: Callable[[StoredJob], StoredJob]) -> StoredJob:
        """A run is on the disk before it starts, so a crash can lose it but never repeat it."""
        async with self._starting:
            before, job = await self.jobs.change(reference, edit)
            for run in job.runs[-2:]:
                if run in before.runs:
                    continue
                if run.status == "running":
                    self.going[job.id] = asyncio.create_task(self._run(job, run.id))
                else:
                    logger.warning("job %s: %s, %s in a row. %s", job.id, run.status, run.slots, run.reason)
            return job

    async def _run(self, job: StoredJob, run_id: int) -> None:
        failure: ForedeckError | None = _CUT_OFF
        logger.info("job %s: run %s started", job.id, run_id)
        try:
            await self._perform(job, partial(self._note, job.id, run_id))
            failure = None
        except Exception as error:
            failure = ForedeckError.logged(error, logger, f"job {job.id}: run {run_id}")
        finally:
            try:
                await self._end(job.id, run_id, failure)
            finally:
                del self.going[job.id]
                self._ended.notify()

    async def _end(self, job_id: str, run_id: int, failure: ForedeckError | None) -> None:
        error = None
        runs = job.runs if (job := self.jobs.by_id.get(job_id)) else []
        where = "".join(f" in session {r.conversation_id}" for r in runs if r.id == run_id and r.conversation_id)
        if failure:
            details = {key: value for key, value in failure.details.items() if key == "suggested_command"}
            error = Failure(code=failure.code, message=scrub(failure.message)[:_LONGEST_MESSAGE], details=details)
            logger.error("job %s: run %s failed%s: %s", job_id, run_id, where, failure.code)
        else:
            logger.info("job %s: run %s is done%s", job_id, run_id, where)
        await self._note(job_id, run_id, status="error" if error else "ok", error=error, ended_at=self.clock())

    async def _note(self, job_id: str, run_id: int, **changes: Any) -> None:
        try:
            await self.jobs.change(job_id, lambda job: job.amending(run_id, **changes))
        except (ForedeckError, OSError) as error:
            self._unrecorded(job_id, error)

    def _unrecorded(self, job_id: str, error: Exception) -> None:
        if job_id in self.jobs.by_id:  # A job may be deleted at any time.
            logger.error("job %s: cannot be recorded: %s", job_id, ForedeckError.of(error).message)


def _replanned(job: StoredJob, moment: datetime) -> StoredJob:
    """When the clock is set back, a slot that has not run may come before the awaited one."""
    slot = job.timetable.after(moment)
    return job.model_copy(update={"awaited": slot}) if slot and job.awaited and slot < job.awaited else job
