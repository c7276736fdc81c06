"""`events follow` for a person: one line an event."""

from rich.text import Text

from ...backend.model import events
from ...backend.model.events import Event
from ...backend.model.fold import fold_block, headline
from ...backend.model.safe_text import one_line
from ...widgets.drawing.layout import badge, lines
from ...widgets.drawing.plain import block_text
from ...widgets.drawing.wording import plural, proposal_badge, session_badge


def event_lines(batch: list[Event], width: int) -> Text:
    shown = [
        Text.assemble((f"{e.seq:>6} {e.at.astimezone():%H:%M:%S} {e.session_id} {e.type:<17}", "dim"), _gist(e))
        for e in batch
    ]
    for line in shown if width else ():
        line.truncate(width, overflow="ellipsis")
    return lines(shown)


def _gist(event: Event) -> Text:
    match event:
        case events.SessionUpdated():
            return Text.assemble(badge(session_badge(event.session)), " ", one_line(event.session.label))
        case events.TurnQueued():
            return Text(one_line(headline(event.prompt.text)))
        case events.ProposalDecided():
            return Text.assemble(badge(proposal_badge(event.proposal)), ": ", one_line(event.proposal.title))
        case events.TextAdded() | events.ToolOutput():
            return Text(one_line(event.text[:200]))
        case events.OptionsChanged():
            return Text(one_line(", ".join(f"{option.id}={option.value}" for option in event.options)))
        case events.CommandsChanged():
            return Text(plural(len(event.commands), "command"))
        case _:
            block = fold_block(None, event)
            return Text(" ").join(block_text(block).split("\n")) if block else Text()
