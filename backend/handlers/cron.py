import asyncio
import os
from datetime import datetime
from typing import Any

from ..boundaries.choosing import Wish
from ..commands.cron import (
    CreateCurrentJob,
    CreateJob,
    DeleteJob,
    DeleteJobSkill,
    GetJob,
    GetJobSkill,
    JobChanges,
    JobHistory,
    ListCurrentJobs,
    ListJobs,
    NewJob,
    Placing,
    PreviewSchedule,
    RunJob,
    SaveJobSkill,
    Terms,
    UpdateCurrentJob,
    UpdateJob,
)
from ..cron.jobs import StoredJob, by_next_run
from ..cron.reading import in_words, local_zone, settle, zone_named
from ..cron.runs import Runs
from ..cron.slots import Timetable
from ..errors import Code, ForedeckError, needs_flag
from ..model.base import Change, Page, now
from ..model.cron import Forecast, Job, JobRun, JobSkill, Schedule
from ..model.secrets import hidden
from ..model.sessions import Approve, Session
from .call import Call, at_store
from .dispatch import Here, in_caller

_OWN = ("agent", "runtime", "workspace")
_WHAT_IT_DOES = ("message", "skill", "conversation_id", "shared_home", *_OWN)


@at_store.of(ListJobs)
async def list_jobs(request: ListJobs, call: Call) -> Page[Job]:
    jobs = sorted((await call.services.scheduler.open()).jobs.by_id.values(), key=by_next_run)
    session = call.sessions.get(request.conversation_id).record if request.conversation_id else None
    return request.paged([job.shown() for job in jobs if not session or _belongs(job, session)])


@at_store.of(ListCurrentJobs)
async def list_current(request: ListCurrentJobs, call: Call) -> Page[Job]:
    return await list_jobs(ListJobs(**dict(request)), call)


@at_store.of(GetJob)
async def get(request: GetJob, call: Call) -> Job:
    return (await _job(request.job_id, call)).shown()


@at_store.of(JobHistory)
async def history(request: JobHistory, call: Call) -> Page[JobRun]:
    return request.paged((await _job(request.job_id, call)).runs[::-1])


@at_store.of(CreateJob)
async def create(request: CreateJob, call: Call) -> Change[Job]:
    return await _create(request, await _place(request, None, call), call)


@at_store.of(CreateCurrentJob)
async def create_current(request: CreateCurrentJob, call: Call) -> Change[Job]:
    return await _create(request, _in_session(call.sessions.get(request.conversation_id).record), call)


@at_store.of(UpdateJob)
async def update(request: UpdateJob, call: Call) -> Change[Job]:
    return await _update(request, await _place(request, await _job(request.job_id, call), call), call)


@at_store.of(UpdateCurrentJob)
async def update_current(request: UpdateCurrentJob, call: Call) -> Change[Job]:
    if not _belongs(await _job(request.job_id, call), call.sessions.get(request.conversation_id).record):
        message, suggestion = f"{request.job_id} is no job of this conversation.", "foredeck config cron current list"
        raise ForedeckError(Code.JOB_NOT_FOUND, message, field="job_id", suggested_command=suggestion)
    return await _update(request, {}, call)


@at_store.of(DeleteJob)
async def delete(request: DeleteJob, call: Call) -> Change[Job]:
    return Change[Job](before=(await (await _for_writing(call)).jobs.remove(request.job_id)).shown())


@at_store.of(RunJob)
async def run(request: RunJob, call: Call) -> JobRun:
    job_id, runs = (await _job(request.job_id, call)).id, await call.services.scheduler.open()
    if not call.services.scheduler.in_daemon:
        raise ForedeckError(Code.VALIDATION, "Only the daemon runs jobs; leave out --via local.", field="via")
    if request.wait and call.caller.is_agent:  # The run may be queued behind the very turn that waits.
        raise ForedeckError(Code.VALIDATION, "An agent cannot wait for a run; read its history later.", field="wait")
    started = await runs.run_now(job_id)
    if not (request.wait and started.status == "running"):
        return started
    await asyncio.wait([runs.going[job_id]])
    ended = next((run for run in runs.jobs.get(job_id).runs if run.id == started.id), started)
    if error := ended.error:
        raise ForedeckError(Code(error.code), error.message, **error.details, run=ended.model_dump(mode="json"))
    return ended


@at_store.of(GetJobSkill)
async def get_skill(request: GetJobSkill, call: Call) -> JobSkill:
    job = await _job(request.job_id, call)
    return JobSkill(id=job.id, content=job.skill)


@at_store.of(SaveJobSkill)
async def save_skill(request: SaveJobSkill, call: Call) -> Change[JobSkill]:
    return await _set_skill(request.job_id, request.content, call)


@at_store.of(DeleteJobSkill)
async def delete_skill(request: DeleteJobSkill, call: Call) -> Change[JobSkill]:
    return await _set_skill(request.job_id, None, call)


@in_caller.of(PreviewSchedule)
async def preview(request: PreviewSchedule, here: Here) -> Forecast:
    schedule = settle(request.schedule, request.tz or local_zone(here.caller.env), moment := now())
    timetable = Timetable(schedule, moment)
    coming = timetable.coming(timetable.after(moment), request.count)
    return Forecast(schedule=schedule, schedule_description=in_words(schedule), next_runs=coming)


async def _job(reference: str, call: Call) -> StoredJob:
    return (await call.services.scheduler.open()).jobs.get(reference)


async def _for_writing(call: Call) -> Runs:
    if os.path.dirname(call.around.database.path) != call.around.folders.data:
        raise ForedeckError(Code.STORE_LOCKED, "The daemon owns the jobs; leave out --via local.", field="via")
    return await call.services.scheduler.open()


def _belongs(job: StoredJob, session: Session) -> bool:
    return job.conversation_id == session.id or session.origin == job.origin


def _in_session(session: Session) -> dict[str, Any]:
    own = {"conversation_id": session.id, "agent": session.agent, "workspace": session.workspace}
    return {"execution_mode": "existing", "runtime": None, "shared_home": False, "download": False} | own


async def _place(request: Placing, job: StoredJob | None, call: Call) -> dict[str, Any]:
    """The fields that say where the job runs, if the request changes them."""
    if job and not request.model_dump(include=set(Placing.model_fields), exclude_defaults=True):
        return {}
    reference = request.conversation_id or request.session
    if (request.execution_mode or ("existing" if reference else "new_conversation")) == "new_conversation":
        return await _in_new_sessions(request, call.sessions.get(reference).record if reference else job, call)
    if not (reference := reference or (job and job.conversation_id)):
        raise needs_flag("conversation_id", "The session to prompt.")
    session = call.sessions.get(reference).record
    given = request.agent, request.runtime, request.workspace and call.workspace(request.workspace)
    if any(value not in (None, getattr(session, name)) for name, value in zip(_OWN, given, strict=True)):
        message = "A session has its own agent and workspace. Leave them out, or leave out the session."
        raise ForedeckError(Code.VALIDATION, message, field="conversation_id")
    return _in_session(session)


async def _in_new_sessions(request: Placing, like: Session | StoredJob | None, call: Call) -> dict[str, Any]:
    """The agent is looked for now, while someone is there to mend what is missing."""
    folder = call.workspace(request.workspace or (like and call.sessions.home_of(like.workspace)))
    kept = like if isinstance(like, StoredJob) and request.agent in (None, like.agent) else None
    runtime, download = request.runtime or (kept and kept.runtime), request.yes or bool(kept and kept.download)
    shared_home = bool(kept and kept.shared_home) if request.shared_home is None else request.shared_home
    wish = Wish(request.agent or (like and like.agent), runtime, shared_home=shared_home)
    chosen, _ = await call.plan(wish, folder, download=download)
    start = {"agent": chosen.name, "runtime": runtime, "shared_home": shared_home, "download": download}
    return {"execution_mode": "new_conversation", "conversation_id": None, "workspace": folder} | start


async def _create(request: NewJob, place: dict[str, Any], call: Call) -> Change[Job]:
    runs = await _for_writing(call)
    session = call.sessions.by_id.get(place["conversation_id"])
    usual = session.record.approve if session else call.around.settings.read().approve
    fields = {"approve": _modest(usual), **_given(request), **place}
    timing = _timing(request.schedule, request.tz or local_zone(call.caller.env), moment := runs.clock())
    by = "agent" if call.caller.is_agent else "user"
    job = StoredJob(id=runs.jobs.new_id(), created_by=by, created_at=moment, **fields, **timing).planned(moment)
    await runs.jobs.add(job)
    return Change[Job](after=job.shown())


async def _update(request: JobChanges, place: dict[str, Any], call: Call) -> Change[Job]:
    runs = await _for_writing(call)

    def edit(job: StoredJob) -> StoredJob:
        changes, moment = _given(request) | place, runs.clock()
        if request.schedule is not None and request.schedule != job.schedule:
            changes |= _timing(request.schedule, request.tz or job.schedule.tz or "UTC", moment)
        elif request.tz:
            schedule = job.schedule.model_copy(update={"tz": zone_named(request.tz).key})
            changes |= {"schedule": schedule, "schedule_description": in_words(schedule)}
        changed = _changed(job, changes, call)
        return changed.planned(moment) if "schedule" in changes or changed.enabled != job.enabled else changed

    before, after = await runs.jobs.change(request.job_id, edit)
    return Change[Job](before=before.shown(), after=after.shown())


async def _set_skill(reference: str, content: str | None, call: Call) -> Change[JobSkill]:
    sides = await (await _for_writing(call)).jobs.change(reference, lambda job: _changed(job, {"skill": content}, call))
    before, after = (JobSkill(id=job.id, content=hidden(job.skill) if job.skill else None) for job in sides)
    return Change[JobSkill](before=before, after=after)


def _changed(job: StoredJob, changes: dict[str, Any], call: Call) -> StoredJob:
    """A person who approves an agent's change sees only the change, and not the level that they once gave the job."""
    if call.caller.is_agent and any(changes[name] != getattr(job, name) for name in _WHAT_IT_DOES if name in changes):
        changes = {"approve": _modest(job.approve), **changes}
    return job.model_copy(update=changes)


def _modest(level: Approve) -> Approve:
    """What a job gets when no one names a level. A wide one that was meant for attended work is not passed on."""
    return "none" if level == "none" else "reads"


def _given(request: Terms) -> dict[str, Any]:
    plain = {"name", "message", "approve", "unanswered", "timeout", "grace_minutes", "enabled"}
    fields = request.model_dump(include=plain, exclude_none=True)
    if request.pause and request.enabled:
        raise ForedeckError(Code.VALIDATION, "Give --pause or --resume, not both.", field="pause")
    return fields | ({"enabled": False} if request.pause else {}) | ({"timeout": None} if request.timeout == 0 else {})


def _timing(given: Schedule | str, tz: str, moment: datetime) -> dict[str, Any]:
    schedule = settle(given, tz, moment)
    return {"schedule": schedule, "schedule_description": in_words(schedule), "anchor": moment}
