"""The lines that say where things stand: a session's heading, the toolbar, and what leaving means."""

import shlex
from collections.abc import Sequence

from rich.text import Text

from ...backend.model.base import now
from ...backend.model.phrases import headline
from ...backend.model.proposals import Proposal
from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Session
from ...themes.palette import Palette
from ...widgets.drawing.wording import age, meters, plural, session_badge

_LABEL_WIDTH = 24
_SILENT_SECONDS = 5
_RUNNING = ("working", "stalled", "rate_limited")


def handle(session: Session) -> str:
    """What to type for it."""
    return one_line(shlex.quote(session.name or session.id))


def heading(session: Session, earlier: int, palette: Palette, width: int) -> list[Text]:
    quiet = palette.style("quiet")
    facts = " · ".join(filter(None, (session.name and session.id, session.agent_label, session.workspace)))
    line = Text.assemble(
        ("── ", quiet), (one_line(session.name or session.id), "bold"), (f" · {one_line(facts)} ", quiet)
    )
    line.append("─" * (width - line.cell_len - 1), quiet)
    more = f"… {plural(earlier, 'earlier block')}; /session show --before {earlier} has them"
    return [line, Text(more, quiet)] if earlier else [line]


def toolbar(
    session: Session | None,
    waiting: Sequence[Proposal],
    doing: str | None,
    palette: Palette,
    width: int,
    host: str | None = None,
) -> Text:
    """`waiting` is of all sessions, and `doing` is the REPL's own business. What matters least is left out first."""
    quiet, attention = palette.style("quiet"), palette.style("attention")
    mine = [proposal for proposal in waiting if session and proposal.session_id == session.id]
    others = len(waiting) - len(mine)
    parts: list[tuple[int, str, str]] = [
        (0, host or "", palette.style("accent")),
        (0, doing or "", palette.style("busy")),
    ]
    if session:
        badge = session_badge(session.model_copy(update={"unread": False}))
        is_silent = session.state in _RUNNING and (now() - session.active_at).total_seconds() >= _SILENT_SECONDS
        silence = f", silent {age(session.active_at)}" * is_silent
        asked = f": proposal {', '.join(str(proposal.id) for proposal in mine)}" if mine else ""
        parts += [
            (0, f"{badge.mark} {badge.word}{silence}{asked}", palette.style(badge.tone)),
            (2, headline(session.name or session.title or session.id, _LABEL_WIDTH), ""),
            (3, session.agent_label, quiet),
            (5, session.model or "", quiet),
            (6, f"{session.mode} mode" if session.mode else "", quiet),
            *((4, meter, quiet) for meter in meters(session)),
        ]
    elif not doing:
        parts.append((0, "no session yet: a prompt starts one, /switch finds one", quiet))
    parts.append((1, f"! {others} waiting elsewhere" if others else "", attention))
    ranked = [(rank, Text(one_line(text), style)) for rank, text, style in parts if text]
    gap, room, kept = Text.assemble((" · ", quiet)), width, set[int]()
    for place, (rank, text) in sorted(enumerate(ranked), key=lambda part: part[1][0]):
        if not rank or text.cell_len + gap.cell_len <= room:
            kept.add(place)
            room -= text.cell_len + gap.cell_len
    return Text.assemble("  ", gap.join(ranked[place][1] for place in sorted(kept)))


def farewell(session: Session, *, is_busy: bool, is_local: bool, program: str = "foredeck") -> str:
    if is_local:
        return "The agent ran in this process (--via local), and ends with it."
    state = "waits for you" if session.state == "needs_you" else "keeps running" if is_busy else "is kept"
    return f"The session {state}. To come back: {program} repl --session {handle(session)}"
