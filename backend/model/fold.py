"""The reducers. They are pure, and the store and all three front ends use the same ones."""

from . import blocks, events
from .blocks import Block
from .events import Event
from .phrases import headline
from .sessions import Session


def fold_block(block: Block | None, event: Event) -> Block | None:
    """The block that the event names, after the event. `block` is None if this is the first event to name it."""
    if not isinstance(event, events.BlockEvent):
        return block
    index, turn = event.block, block.turn if block else event.turn
    text = block.text if block else ""
    match event:
        case events.TextAdded() if block:
            return block.model_copy(update={"text": text + event.text})
        case events.TextAdded():
            if event.type == "user_message":
                return blocks.UserBlock(id=index, turn=turn, text=event.text)
            return blocks.MessageBlock(id=index, turn=turn, kind=event.type, text=event.text, continues=event.continues)
        case events.ToolOutput():
            return block and block.model_copy(update={"text": text[: event.keep] + event.text})
        case events.ToolCallUpdated():
            return blocks.ToolBlock(id=index, turn=turn, call=event.call, text=text)
        case events.TurnStarted():
            return blocks.UserBlock(id=index, turn=turn, text=event.text, attachments=event.attachments)
        case events.PlanUpdated():
            return blocks.PlanBlock(id=index, turn=turn, entries=event.entries, text=event.text)
        case events.ProposalChanged():
            return blocks.ProposalBlock(id=index, turn=turn, proposal=event.proposal)
        case events.Notice():
            return blocks.NoticeBlock(id=index, turn=turn, level=event.level, text=event.text)
        case events.TurnEnded():
            return blocks.TurnEndBlock(id=index, turn=turn, summary=event.summary)


def fold_session(session: Session, event: Event) -> Session:
    if isinstance(event, events.SessionUpdated):
        return event.session
    if not isinstance(event, events.BlockEvent):
        return session
    return session.model_copy(
        update={
            "blocks": max(session.blocks, event.block + 1),
            "active_at": event.at,
            "activity": headline(_activity(event) or session.activity),
        }
    )


def paragraph_break(before: str) -> str:
    """What goes between two messages of a turn when they are joined into its answer."""
    return "" if before.endswith("\n\n") else "\n" if before.endswith("\n") else "\n\n"


def _activity(event: Event) -> str | None:
    match event:
        case events.TurnStarted():
            return event.text
        case events.TextAdded(type="thought"):
            return "Thinking"
        case events.TextAdded(type="message"):
            return "Replying"
        case events.ToolCallUpdated():
            return event.call.title
        case events.ProposalChanged():
            return event.proposal.title
        case events.Notice(level="error"):
            return event.text
        case events.TurnEnded(summary=summary):
            if summary.error:
                return summary.error.message
            if count := len(summary.files_changed):
                return f"{count} file{'s' * (count > 1)} changed"
            return "Done" if summary.outcome == "completed" else summary.outcome.replace("_", " ").capitalize()
        case _:
            return None
