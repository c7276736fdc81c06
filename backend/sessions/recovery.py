"""Closes what an earlier owner of the store left open when it was killed."""

from ..errors import Code, ForedeckError
from ..model import events
from ..model.blocks import ProposalBlock, ToolBlock, TurnEndBlock
from ..model.sessions import Failure, TurnSummary
from ..proposals.inbox import Decision
from ..store import queries
from .live import LiveSession

_AT_REST = ("idle", "stopped", "crashed", "needs_login")
_CAUSE = ForedeckError(
    Code.DAEMON_UNAVAILABLE, "Foredeck was killed during this turn. The next prompt resumes the session."
)


async def recover(session: LiveSession) -> None:
    journal, record = session.journal, session.record
    if record.state in _AT_REST and not record.running and not record.queue:
        return
    database = journal.around.database
    turn = await database.run(queries.last_turn, record.id)
    blocks = await database.run(queries.turn_blocks, record.id, turn)
    pending = await database.run(queries.proposals, "pending", record.id)
    for earlier in {proposal.turn for proposal in pending} - {turn}:
        turn_blocks = await database.run(queries.turn_blocks, record.id, earlier)
        blocks[:0] = [block for block in turn_blocks if isinstance(block, ProposalBlock)]
    for block in blocks:
        if isinstance(block, ToolBlock) and block.call.is_open:
            call = block.call.model_copy(update={"status": "unfinished"})
            journal.emit(events.ToolCallUpdated(block=block.id, call=call), turn)
        elif isinstance(block, ProposalBlock) and block.proposal.status == "pending":
            closed = Decision("cancelled", "system", "Foredeck was killed.").recorded_in(block.proposal)
            journal.emit(events.ProposalChanged(type="proposal_closed", block=block.id, proposal=closed), turn)
    was_running = any(block.kind == "user" for block in blocks) and not any(isinstance(b, TurnEndBlock) for b in blocks)
    if turn and was_running:
        summary = TurnSummary(turn=turn, outcome="failed", error=Failure(**_CAUSE.to_json()))
        journal.emit(events.TurnEnded(block=journal.next_block, summary=summary), turn)
        session.link.rest = "crashed"
    for prompt in record.queue:  # They are not sent now: whoever wrote them expected the turn before to finish.
        journal.emit(events.Notice(block=journal.next_block, text=f"Not sent: {prompt.text}"), turn)
    journal.update()
