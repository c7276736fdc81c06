"""One line when a session that is not on screen needs a person, or has finished."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text

from ...backend.model import events
from ...backend.model.events import Event
from ...backend.model.phrases import headline
from ...backend.model.safe_text import one_line
from ...backend.model.views import Overview
from ...themes.palette import Palette
from ...widgets.drawing.wording import Badge, session_badge
from .status import handle

_STUCK = ("needs_login", "crashed", "paused", "stalled", "rate_limited")


class Notice(NamedTuple):
    session_id: str
    badge: Badge
    label: str
    about: str
    advice: str

    @property
    def needs_you(self) -> bool:
        return self.badge.tone != "good"

    def lines(self, palette: Palette, width: int) -> list[Text]:
        line = Text(f"{self.badge.mark} {self.label} {self.badge.word}", palette.style(self.badge.tone))
        advice = Text(f" · {self.advice}", palette.style("quiet"))
        line = Text.assemble(line, f": {self.about}" if self.about else "")
        line.truncate(max(width - advice.cell_len - 1, width // 2), overflow="ellipsis")
        return [line + advice]


class Notices:
    def __init__(self, overview: Overview) -> None:
        self._states = {id: session.state for id, session in overview.sessions.items()}

    def of(self, batch: list[Event], overview: Overview) -> Iterator[Notice]:
        for event in batch:
            if (news := self._news(event, overview)) and (session := overview.sessions.get(event.session_id)):
                label, about = one_line(headline(session.label, 30)), one_line(headline(news[1]))
                yield Notice(session.id, news[0], label, about, f"/switch {handle(session)}")

    def _news(self, event: Event, overview: Overview) -> tuple[Badge, str] | None:
        match event:
            case events.ProposalChanged(type="proposal_opened") if event.proposal.id in overview.proposals:
                if event.proposal.kind == "link" and not event.turn:  # A login, which whoever began it is asked about.
                    return None
                return Badge("!", "needs you", "attention"), event.proposal.title
            case events.SessionUpdated(session=session):
                before, self._states[session.id] = self._states.get(session.id), session.state
                if session.state in _STUCK and session.state != before:
                    return session_badge(session), session.activity * (session.state == "crashed")
                return None
            case events.TurnEnded(summary=summary) if summary.outcome == "completed":
                return Badge("✓", "finished", "good"), ""
            case events.TurnEnded(summary=summary) if summary.error and summary.error.code in (
                "AGENT_ERROR",
                "TURN_FAILED",
            ):
                return Badge("✗", "failed", "bad"), summary.error.message
            case _:
                return None
