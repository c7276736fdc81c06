"""Quitting, and saying what that leaves running."""

from ...backend.model.fold import headline
from ...backend.model.safe_text import one_line
from ...backend.model.views import by_urgency
from ...widgets.drawing.layout import badge, table
from ...widgets.drawing.wording import plural, session_badge
from .desk import Desk
from .managing import is_in_turn

_NAMED = 10


async def leave(desk: Desk) -> None:
    window = desk.window
    live = [session for session in desk.sessions.values() if session.running or is_in_turn(session)]
    if window.opening.via == "local":
        busy = ", ".join(one_line(headline(session.label, 30)) for session in live if is_in_turn(session))
        question = f"With --via local there is no daemon, so quitting ends the turn of {busy}. Quit?"
        if busy and not await desk.dialogs.confirm(question):
            return
    elif live and not desk.lost:
        live.sort(key=by_urgency)
        rows = [(" ", badge(session_badge(s)), headline(s.label, 50), s.runtime) for s in live[:_NAMED]]
        more = f"\n   and {len(live) - _NAMED} more" * (len(live) > _NAMED)
        window.farewell += (
            f"{plural(len(live), 'session')} still running:\n{table((), rows).plain}{more}\n"
            "`foredeck` comes back here, and `foredeck daemon stop` ends every agent.\n"
        )
    window.exit()
