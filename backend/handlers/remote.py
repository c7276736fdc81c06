import asyncio
from dataclasses import replace

from ..commands.remote import RejoinTurn, ResumeWait
from ..commands.turns import Waited
from ..errors import Code, ForedeckError
from ..model.events import Event, TurnEnded
from ..model.sessions import TurnResult
from ..store import queries
from .call import Call, at_store
from .turns import as_error, wait


@at_store.of(RejoinTurn)
async def rejoin(request: RejoinTurn, call: Call) -> TurnResult:
    session, has_ended = call.sessions.get(request.session), False
    under_way = [turn for turn in (session.journal.turn, *session.queue) if turn and turn.number == request.turn]

    async def until_its_end(batch: list[Event]) -> None:
        """Other turns may have followed while the link was down."""
        nonlocal has_ended
        own: list[Event] = []
        for event in batch:
            own += [event] * (not has_ended or event.turn == request.turn)
            has_ended = has_ended or (isinstance(event, TurnEnded) and event.turn == request.turn)
        await call.tell(*own)

    async def ended() -> None:
        for turn in under_way:
            await asyncio.wait([turn.ended])

    await replace(call, on_events=until_its_end).showing(session.record.id, request.since, ended())
    session.journal.update(unread=False)
    await call.around.log.flush()
    result = await call.around.database.run(queries.turn_result, session.record.id, request.turn)
    if not result and under_way:  # It ended in the queue.
        result = TurnResult(session_id=session.record.id, text="", **dict(under_way[0].ended.result()))
    if not result:
        raise ForedeckError(Code.CANCELLED, f"Turn {request.turn} never ran.", session_id=session.record.id)
    if result.outcome != "completed":
        raise as_error(result)
    return result


@at_store.of(ResumeWait)
async def resume_wait(request: ResumeWait, call: Call) -> Waited:
    async def waiting() -> Waited:
        return await wait(request, replace(call, on_events=None))

    return await call.showing(call.session(request.session).record.id, request.since, waiting())
