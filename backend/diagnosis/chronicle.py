"""Writes what becomes of sessions into the daemon's log.

Only ids and codes: the log outlives a session's deletion, so it holds nothing that was said.
"""

import logging

from ..commands.watch import FollowEvents
from ..model import events
from ..model.events import Event
from ..model.safe_text import one_line
from ..model.sessions import Session, TurnSummary
from ..residents import Resident

_TROUBLE = {
    "crashed": (logging.ERROR, "crashed"),
    "needs_login": (logging.ERROR, "needs a login"),
    "stalled": (logging.WARNING, "has gone silent"),
    "rate_limited": (logging.WARNING, "is rate-limited"),
    "paused": (logging.WARNING, "is paused at its spending cap"),
    "queued": (logging.INFO, "waits for a place among the running agents"),
}

logger = logging.getLogger("foredeck.sessions")


class Chronicle(Resident):
    async def run(self) -> None:
        last: dict[str, tuple[bool, str]] = {}

        async def write(batch: list[Event]) -> None:
            for event in batch:
                for level, text in _lines(event, last):
                    logger.log(level, "session %s: %s", event.session_id, text)

        await self.lodging.unattended("/").stream(FollowEvents(), write)


def _lines(event: Event, last: dict[str, tuple[bool, str]]) -> list[tuple[int, str]]:
    match event:
        case events.SessionUpdated(session=session):
            was_running, state = last.get(session.id, (False, session.state))
            last[session.id] = session.running, session.state
            trouble = [_TROUBLE[session.state]] if session.state != state and session.state in _TROUBLE else []
            return trouble + ([_process(session)] if session.running != was_running else [])
        case events.SessionDeleted():
            last.pop(event.session_id, None)
            return [(logging.INFO, "deleted")]
        case events.TurnEnded(summary=summary):
            return [_turn(summary)]
        case _:
            return []


def _process(session: Session) -> tuple[int, str]:
    return logging.INFO, f"{one_line(session.runtime)} {'started' if session.running else 'ended'}"


def _turn(summary: TurnSummary) -> tuple[int, str]:
    text = f"turn {summary.turn} {summary.outcome.replace('_', ' ')} after {summary.seconds:.1f} s"
    if not summary.error:
        return logging.WARNING if summary.outcome in ("blocked", "timed_out") else logging.INFO, text
    exit_code = summary.error.details.get("exit_code")
    return logging.ERROR, f"{text}: {summary.error.code}" + (f", exit {exit_code}" if exit_code is not None else "")
