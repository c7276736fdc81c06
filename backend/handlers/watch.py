import asyncio
from contextlib import nullcontext
from datetime import datetime

from ..commands.watch import Followed, FollowEvents, ShowState
from ..errors import Code, ForedeckError
from ..model.views import StateSnapshot, by_urgency
from ..store import queries
from .call import Call, at_store


@at_store.of(FollowEvents)
async def follow(request: FollowEvents, call: Call) -> Followed:
    if request.board or request.vault:
        return await _follow_trail(request, call)
    log, end = call.around.log, asyncio.Future[int]()
    session_id = request.session and call.sessions.get(request.session).record.id
    if request.since is not None and request.since > log.seq:
        raise ForedeckError(
            Code.VALIDATION, f"The log ends at {log.seq}; that number is from another store.", field="since"
        )
    send = call.require_stream("Events")
    if request.no_wait:
        end.set_result(log.seq)
    with call.services.attention.window() if request.window and not call.caller.is_agent else nullcontext():
        async for batch in log.follow(log.seq if request.since is None else request.since, session_id, end):
            await send(batch)
    return Followed(seq=end.result())


async def _follow_trail(request: FollowEvents, call: Call) -> Followed:
    from ..board.location import open_board

    if request.session:
        raise ForedeckError(Code.VALIDATION, "The board's trail is no session's.", field="session")
    send = call.require_stream("Events")
    async with open_board(request.vault, call.caller, call.around.folders) as board:
        end = await board.cursor()
        if (seq := end if request.since is None else request.since) > end:
            message = f"The trail ends at {end}; that number is from another board."
            raise ForedeckError(Code.VALIDATION, message, field="since")
        async for batch in board.trail(seq, follow=not request.no_wait):
            await send([*batch])
            seq = batch[-1].seq
    return Followed(seq=seq)


@at_store.of(ShowState)
async def state(request: ShowState, call: Call) -> StateSnapshot:
    seq, sessions = call.around.log.seq, sorted((s.record for s in call.sessions.by_id.values()), key=by_urgency)
    proposals = [waiting.proposal for waiting in call.around.inbox.waiting.values()]
    await call.around.log.flush()
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    spent = await call.around.database.run(queries.spent_since, midnight)
    return StateSnapshot(seq=seq, sessions=sessions, proposals=proposals, spent_today=spent)
