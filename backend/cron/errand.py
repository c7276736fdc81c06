"""One run of a job, made of the commands that a person would give."""

from contextlib import suppress

from ..adapter.base import Backend
from ..commands.sessions import CreateSession, ShowSession, StopSession
from ..commands.turns import Run
from ..errors import Code, ForedeckError
from ..model.sessions import Session
from ..residents import Lodging
from ..runtimes.catalogue import RUNTIMES
from .jobs import StoredJob
from .runs import Note

_READ_ONLY_MODE = "plan"


async def perform(lodging: Lodging, job: StoredJob, note: Note) -> None:
    backend = lodging.unattended(job.workspace)
    if job.conversation_id:
        return await _prompt(backend, job, await _session(backend, job.conversation_id), note)
    request = CreateSession(
        agent=job.agent,
        workspace=job.workspace,
        runtime=job.runtime,
        shared_home=job.shared_home,
        yes=job.download,
        approve=job.approve,
        unanswered=job.unanswered,
        title=job.name,
        origin=job.origin,
    )
    session = await backend.call(request)
    try:
        await _prompt(backend, job, session, note)
    except ForedeckError:
        await _put_away(backend, session.id)
        raise
    return await _put_away(backend, session.id)


async def _prompt(backend: Backend, job: StoredJob, session: Session, note: Note) -> None:
    """The job's level holds for its turn, whatever the session's own is."""
    await note(conversation_id=session.id)
    _check_it_asks(job, session)
    request = Run(
        text=job.prompt, session=session.id, approve=job.approve, unanswered=job.unanswered, timeout=job.timeout
    )
    try:
        await note(turn=(await backend.call(request)).turn)
    except ForedeckError as error:
        await note(turn=error.details.get("turn"))
        raise


def _check_it_asks(job: StoredJob, session: Session) -> None:
    """An agent in a mode that does not ask would get round the job's level."""
    asking = runtime.asking_mode if (runtime := RUNTIMES.get(session.runtime)) else None
    mode = session.mode if session.running else session.chosen.get("mode")
    if asking and mode and mode not in (asking, _READ_ONLY_MODE) and job.approve != "all":
        message = f"The session's agent may act unasked in the mode {mode}, and the job allows only {job.approve}."
        suggestion = f"foredeck session mode {asking} --session {session.id}"
        raise ForedeckError(Code.ASKING_MODE_UNAVAILABLE, message, suggested_command=suggestion)


async def _session(backend: Backend, session_id: str) -> Session:
    return (await backend.call(ShowSession(session=session_id, limit=0))).session


async def _put_away(backend: Backend, session_id: str) -> None:
    """Unless a person has taken the session up meanwhile, or it has trouble to show."""
    with suppress(ForedeckError):
        if (session := await _session(backend, session_id)).state == "idle" and session.turns <= 1:
            await backend.call(StopSession(session=session_id))
