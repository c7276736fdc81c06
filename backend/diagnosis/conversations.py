"""How a session stands, why it is stuck, and what mends it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from ..model.base import now
from ..model.blocks import Block, NoticeBlock, PlanBlock, ProposalBlock, ToolBlock, TurnEndBlock
from ..model.diagnosis import Conversation, Hint, Message
from ..model.phrases import headline
from ..model.proposals import Proposal
from ..model.sessions import Session
from ..runtimes.launch import login_command
from ..sessions.live import LiveSession
from ..sessions.surroundings import Surroundings
from ..store import queries

STUCK = ("needs_you", "needs_login", "crashed", "paused", "stalled", "rate_limited", "queued")
_LONGEST_TEXT = 2000

_Finding = tuple[str, str, str | None]
"""The cause, the message and the command."""


async def examine(sessions: Sequence[LiveSession], around: Surroundings) -> list[Conversation]:
    records = [session.record for session in sessions]
    waiting = [[entry.proposal for entry in around.inbox.of(record.id)] for record in records]
    silences = [session.silent_seconds if session.record.state == "stalled" else 0 for session in sessions]
    cap = around.settings.current().max_running_agents
    await around.log.flush()
    lasts = await around.database.run(lambda db: [queries.last_words(db, record.id) for record in records])
    return [
        _conversation(record, _findings(record, proposals, silence, last, cap))
        for record, proposals, silence, last in zip(records, waiting, silences, lasts, strict=True)
    ]


def as_message(block: Block, at: float, is_error: bool) -> Message:
    match block:
        case ToolBlock():
            text = f"{block.call.title} ({block.call.status})\n{block.text}".rstrip()
        case ProposalBlock():
            text = f"Proposal {block.proposal.id} ({block.proposal.status}): {block.proposal.title}"
        case TurnEndBlock(summary=summary):
            text = f"{summary.error.code}: {summary.error.message}" if summary.error else summary.outcome
        case PlanBlock():
            text = block.text or "\n".join(f"{entry.status}: {entry.content}" for entry in block.entries)
        case _:
            text = block.text
    return Message(
        id=block.id,
        turn=block.turn,
        at=datetime.fromtimestamp(at, UTC),
        kind=block.kind,
        text=text[:_LONGEST_TEXT],
        truncated=len(text) > _LONGEST_TEXT,
        is_error=is_error,
    )


def _conversation(record: Session, findings: Iterator[_Finding]) -> Conversation:
    about = {"id": record.id, "subject": "conversation", "label": record.label}
    hints = [
        Hint.model_validate(about | {"cause": cause, "message": message, "suggested_command": command})
        for cause, message, command in findings
    ]
    shared = {name: value for name, value in record if name in Conversation.model_fields}
    return Conversation(**shared, label=record.label, queued=len(record.queue), hints=hints)


def _findings(
    record: Session, proposals: list[Proposal], silence: float, last: Block | None, cap: int
) -> Iterator[_Finding]:
    this = f"--session {record.id}"
    failure = last.summary.error if isinstance(last, TurnEndBlock) else None
    advice = failure.details.get("suggested_command") if failure else None
    for proposal in proposals:
        waited = _minutes((now() - proposal.created_at).total_seconds())
        message = f"Has waited {waited} for proposal {proposal.id}: {headline(proposal.title, 200)}"
        verb = "approve" if proposal.kind == "permission" else "show"  # `show` says how to answer a question.
        yield "proposal", message, f"foredeck proposal {verb} {proposal.id}"
    match record.state:
        case "needs_login":
            yield "login", f"{record.runtime} needs a login.", advice or login_command(record.agent)
        case "crashed":
            why = failure.message if failure else last.text if isinstance(last, NoticeBlock) else record.activity
            yield "crashed", f"Crashed: {headline(why, 300)}", advice or f"foredeck session restart {this}"
        case "stalled":
            where = f" in the tool {headline(last.call.title)}" if isinstance(last, ToolBlock) else ", in no tool"
            yield "silent", f"Silent for {_minutes(silence)}{where}.", f"foredeck session cancel-turn {this}"
        case "rate_limited":
            resets = [quota.resets_at for quota in record.quotas if quota.exhausted and quota.resets_at]
            until = f" for {_minutes((max(resets) - now()).total_seconds())} more" if resets else ""
            message = f"Rate-limited{until}. Wait, or hand the work to another agent."
            yield "rate_limited", message, f"foredeck session hand-off {this} --agent AGENT"
        case "queued":
            message = f"Queued behind the cap of {cap} running at once."
            yield "queued", message, f"foredeck settings set max_running_agents {cap + 1}"
        case "paused":
            message = f"Paused at its spending cap of {record.spending_cap:g} {record.currency}."
            yield "spending_cap", message, f"foredeck session policy {this} --spending-cap {2 * (record.cost or 1):g}"
        case "idle" | "stopped" if failure:
            yield "turn_failed", f"Its last turn failed: {headline(failure.message, 300)}", advice
        case _:
            pass


def _minutes(seconds: float) -> str:
    count = int(seconds // 60)
    return "under a minute" if count < 1 else "1 minute" if count == 1 else f"{count:,} minutes"
