"""`events follow` for a person: one line an event."""

from rich.text import Text

from ...backend.model import events
from ...backend.model.events import Event
from ...backend.model.fold import fold_block
from ...backend.model.phrases import headline
from ...backend.model.safe_text import one_line, output_text
from ...widgets.drawing.layout import badge, lines
from ...widgets.drawing.plain import block_text
from ...widgets.drawing.wording import plural, proposal_badge, session_badge


def event_lines(batch: list[Event], width: int) -> Text:
    return lines(Text(output_text(e.text)) if isinstance(e, events.Logged) else _line(e, width) for e in batch)


def _line(event: Event, width: int) -> Text:
    heading = f"{event.seq:>6} {event.at.astimezone():%H:%M:%S} {event.session_id} {event.type:<17}"
    line = Text.assemble((heading, "dim"), _gist(event))
    if width:
        line.truncate(width, overflow="ellipsis")
    return line


def _gist(event: Event) -> Text:
    match event:
        case events.SessionUpdated():
            return Text.assemble(badge(session_badge(event.session)), " ", one_line(event.session.label))
        case events.TrailEvent():
            return Text(one_line(" · ".join(filter(None, (event.task, event.worker, event.text)))))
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
