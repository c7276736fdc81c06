"""Tells someone who is looking elsewhere that they are needed: the bell, a notification, and the terminal's title."""

from ...backend.model import events
from ...backend.model.phrases import headline
from ...widgets.drawing.wording import session_badge
from ...widgets.session_list import needs_person
from ..common.alert import alert_sequence
from .desk import Desk

_PUSH_TITLE, _POP_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class Alerts:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._title = ""
        self._needy = {session.id for session in desk.sessions.values() if needs_person(session)}
        desk.window.tell_terminal(_PUSH_TITLE)
        desk.window.farewell = _POP_TITLE

    def redraw(self, news: list[events.Event]) -> None:
        told = [(event.session_id, about) for event in news if (about := self._about(event))]
        if told and (session := self._desk.sessions.get(told[0][0])):
            self._alert(f"{headline(session.label, 40)}: {headline(told[0][1])}")
        title = f"({len(self._needy)}) Foredeck" if self._needy else "Foredeck"
        if title != self._title:
            self._title = title
            self._desk.window.tell_terminal(f"\x1b]2;{title}\x1b\\")

    def _about(self, event: events.Event) -> str | None:
        match event:
            case events.SessionUpdated(session=session) if needs_person(session):
                is_new = session.id not in self._needy
                self._needy.add(session.id)
                return session_badge(session).word if is_new and session.state != "needs_you" else None
            case events.SessionUpdated() | events.SessionDeleted():
                return self._needy.discard(event.session_id)
            case events.ProposalChanged(type="proposal_opened") if (
                event.proposal.id in self._desk.feed.overview.proposals
            ):
                return event.proposal.title
            case events.TurnEnded(summary=summary) if summary.outcome != "cancelled":
                is_watched = event.session_id in self._desk.sides and self._desk.window.app_focus
                return (
                    None
                    if is_watched
                    else f"the turn has {'ended' if summary.outcome == 'completed' else 'stopped short'}"
                )
            case _:
                return None

    def _alert(self, message: str) -> None:
        desk = self._desk
        desk.window.tell_terminal(alert_sequence(desk.settings.current().notify, message, desk.backend.caller.env))
