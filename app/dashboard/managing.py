"""What can be done to the session on show."""

import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from ...backend.commands.accounts import Authenticate
from ...backend.commands.base import build
from ...backend.commands.changes import MergeSession
from ...backend.commands.daemon import StartDaemon
from ...backend.commands.history import ExportSession
from ...backend.commands.sessions import (
    ConfigOption,
    DeleteSession,
    RenameSession,
    RestartSession,
    SetPolicy,
    StopSession,
)
from ...backend.errors import Code, ForedeckError
from ...backend.model.sessions import Choice, Option, Session
from ..common.describe import describe
from .desk import Desk
from .forms import run_form

_SWITCH = [Choice(id="on", name="On"), Choice(id="off", name="Off")]


def shows_a_turn(desk: Desk) -> bool:
    """An interrupt is then for that turn."""
    return bool(desk.session and is_in_turn(desk.session) and desk.frame.sessions_tab.display)


def is_in_turn(session: Session) -> bool:
    if session.state == "starting":
        return session.turns > 0
    return session.state in ("needs_you", "stalled", "rate_limited", "cancelling", "working") or bool(session.queue)


async def rename(desk: Desk) -> None:
    session = desk.need_session()
    if name := (await desk.dialogs.ask_text("Rename the session", session.name or "") or "").strip():
        await desk.call(build(RenameSession, {"name": name, "session": session.id}))


async def stop(desk: Desk) -> None:
    session = desk.need_session()
    if not is_in_turn(session) or await desk.dialogs.confirm(f"Stop {session.label}, and cancel its turn?"):
        await desk.call(StopSession(session=session.id))


async def delete(desk: Desk) -> None:
    await desk.call(DeleteSession(session=desk.need_session().id))


async def merge(desk: Desk) -> None:
    session = desk.need_session()
    if not (tree := session.worktree) or await desk.dialogs.confirm(
        f"Commit the work of {session.label}, and merge {tree.branch} into {tree.base}?"
    ):
        request = MergeSession(session=session.id)
        desk.window.notify(describe(request, await desk.call(request), desk.window.size.width).plain)


async def export(desk: Desk) -> None:
    session = desk.need_session()
    usual = re.sub(r"[^\w.-]+", "-", session.name or session.id) + ".md"
    if output := (await desk.dialogs.ask_text("Export to a .md or .json file", usual) or "").strip():
        exported = await desk.call(ExportSession(session=session.id, output=output))
        desk.window.notify(f"Exported to {exported.path}")


async def set_policy(desk: Desk) -> None:
    session = desk.need_session()
    given = {"approve": session.approve, "unanswered": session.unanswered, "spending_cap": session.spending_cap or 0}
    await run_form(desk, SetPolicy, desk.call, f"Policy of {session.label}", given=given, fixed={"session": session.id})


async def pick_option(desk: Desk, category: str | None = None, session_id: str | None = None) -> None:
    """The agent's model or its mode; with no category, any of its options."""
    session_id = session_id or desk.need_session().id
    options = {option.id: option for option in (await desk.call(ConfigOption(session=session_id))).items}
    fitting = [option for option in options.values() if category in (None, option.category)]
    if not fitting:
        raise ForedeckError(Code.OPTION_UNAVAILABLE, f"This agent offers no choice of {category or 'options'}.")
    listed = [Choice(id=o.id, name=f"{o.name}: {_shown_value(o)}", description=o.description) for o in fitting]
    if chosen := fitting[0].id if category else await desk.dialogs.choose("Options", listed):
        option = options[chosen]
        if value := await desk.dialogs.choose(option.name, option.choices or _SWITCH, _value(option)):
            await desk.call(ConfigOption(id=option.id, value=value, session=session_id))


async def restart(desk: Desk) -> None:
    await desk.call(RestartSession(session=desk.need_session().id))


async def log_in(desk: Desk) -> None:
    session = desk.need_session()
    login = await desk.call(Authenticate(session=session.id))
    if login.status == "logged_in":
        await desk.call(RestartSession(session=session.id))
        desk.window.notify(f"Logged in to {login.runtime}.")
    elif login.hint:
        desk.window.notify(f"To log in, {login.hint}.")


class Remedy(NamedTuple):
    trouble: str
    label: str
    flow: Callable[[Desk], Awaitable[None]]


REMEDIES = {
    "crashed": Remedy("{} has crashed.", "restart it", restart),
    "needs_login": Remedy("{} needs a login.", "log in", log_in),
    "paused": Remedy("Paused at the spending cap.", "raise the cap", set_policy),
}


async def remedy(desk: Desk) -> None:
    if desk.lost:
        await desk.call(StartDaemon())
    elif known := REMEDIES.get((session := desk.need_session()).state):
        await known.flow(desk)
    elif await desk.dialogs.confirm(f"Restart {session.runtime}{', and cancel its turn' * is_in_turn(session)}?"):
        await restart(desk)


def _value(option: Option) -> str:
    return option.value if isinstance(option.value, str) else "on" if option.value else "off"


def _shown_value(option: Option) -> str:
    return next((choice.name for choice in option.choices if choice.id == option.value), _value(option))
