"""Quitting, and saying what that leaves running."""

import asyncio
from contextlib import suppress

from ...backend.commands.terminals import ListTerminals
from ...backend.errors import ForedeckError
from ...backend.model.phrases import headline
from ...backend.model.safe_text import one_line
from ...backend.model.views import by_urgency
from ...widgets.drawing.layout import badge, table
from ...widgets.drawing.wording import plural, session_badge
from .desk import Desk
from .managing import is_in_turn

_NAMED = 10
_PATIENCE_SECONDS = 1


async def leave(desk: Desk) -> None:
    window, program = desk.window, desk.window.opening.program
    live = [session for session in desk.sessions.values() if session.running or is_in_turn(session)]
    terminals = await _running_terminals(desk)
    if window.opening.via == "local":
        busy = ", ".join(one_line(headline(session.label, 30)) for session in live if is_in_turn(session))
        ends = " and ".join(filter(None, (busy and f"the turn of {busy}", terminals)))
        if ends and not await desk.dialogs.confirm(
            f"With --via local there is no daemon, so quitting ends {ends}. Quit?"
        ):
            return
    elif live and not desk.lost:
        live.sort(key=by_urgency)
        rows = [(" ", badge(session_badge(s)), headline(s.label, 50), s.runtime) for s in live[:_NAMED]]
        more = f"\n   and {len(live) - _NAMED} more" * (len(live) > _NAMED)
        window.farewell += (
            f"{plural(len(live), 'session')} still running:\n{table((), rows).plain}{more}\n"
            f"`{program}` comes back here, and `{program} daemon stop` ends every agent.\n"
        )
    if terminals and window.opening.via != "local":
        window.farewell += f"Still running: {terminals}. `{program} terminal attach` goes back to one.\n"
    window.exit()


async def _running_terminals(desk: Desk) -> str:
    """Empty if there is none. A daemon that does not answer must not keep anyone from quitting."""
    with suppress(ForedeckError, TimeoutError):
        listed = (
            [] if desk.lost else (await asyncio.wait_for(desk.backend.call(ListTerminals()), _PATIENCE_SECONDS)).items
        )
        if labels := [one_line(headline(terminal.label, 30)) for terminal in listed if terminal.exit_status is None]:
            return f"{plural(len(labels), 'terminal')} ({', '.join(labels[:_NAMED])}{', …' * (len(labels) > _NAMED)})"
    return ""
