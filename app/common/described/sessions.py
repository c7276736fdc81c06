from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.sessions import ListSessions
from ....backend.model.base import Model, Page
from ....backend.model.sessions import Option, Session
from ....backend.model.views import SessionSnapshot
from ....widgets.drawing.layout import Cell, badge, facts, lines, table
from ....widgets.drawing.plain import block_text
from ....widgets.drawing.wording import age, meters, plural, session_badge
from ..listings import Layout, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            return paged(SESSIONS if isinstance(command, ListSessions) else _OPTIONS, result, width)
        case Session():
            return session_facts(result)
        case SessionSnapshot():
            start = result.blocks[0].id if result.blocks else 0
            earlier = Text(f"… {plural(start, 'earlier block')}", "dim") if start else None
            return lines(
                [
                    session_facts(result.session),
                    *([""] if result.blocks else []),
                    earlier,
                    *map(block_text, result.blocks),
                ]
            )
        case Option():
            return _option(result, width)
        case _:
            return None


def session_facts(session: Session) -> Text:
    return facts(
        [
            ("session", (" · ".join(filter(None, (session.id, session.name, session.title))), "bold")),
            ("state", badge(session_badge(session))),
            (
                "agent",
                " · ".join(
                    filter(None, (session.binding and session.agent, session.runtime, session.model, session.mode))
                ),
            ),
            ("workspace", session.workspace),
            (
                "allows",
                f"{session.approve}; the rest {'waits for you' if session.unanswered == 'wait' else 'is rejected'}",
            ),
            ("used", " · ".join(meters(session))),
            *((f"queued {prompt.id}", prompt.text) for prompt in session.queue),
        ]
    )


def _option(option: Option, width: int) -> Text:
    rows = [
        (
            "●" if c.id == option.value else " ",
            (c.id, "bold" * (c.id == option.value)),
            (c.description or c.name, "dim"),
        )
        for c in option.choices
    ]
    return lines([f"{option.name}: {_value(option)}", table((), rows, width) if rows else None])


def _value(option: Option) -> str:
    return option.value if isinstance(option.value, str) else "on" if option.value else "off"


def _session_row(session: Session) -> Sequence[Cell]:
    state, title, since = badge(session_badge(session)), session.name or session.title or "", age(session.active_at)
    where = (session.workspace, "dim")
    return (session.id, "dim"), state, title, session.agent_label, (since, "dim"), session.activity, where


def _option_row(option: Option) -> Sequence[Cell]:
    choices = ", ".join(choice.id for choice in option.choices) or "on, off"
    return option.id, (_value(option), "bold"), (choices, "dim")


SESSIONS = Layout(
    "No sessions. Start one with `session create`.",
    ("ID", "STATE", "NAME", "AGENT", "AGE", "LAST", "WORKSPACE"),
    _session_row,
    spare=("WORKSPACE", "LAST", "AGE", "AGENT"),
)
_OPTIONS = Layout("The agent offers no options.", ("OPTION", "VALUE", "CHOICES"), _option_row)
