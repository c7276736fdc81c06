import shlex
from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.accounts import Login, RemoteSession
from ....backend.commands.base import AnyCommand
from ....backend.model.base import Model, Page
from ....widgets.drawing.layout import Cell, lines, table
from ..listings import Layout, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            return paged(_REMEMBERED, result, width)
        case Login():
            return _login(result, command, width)
        case _:
            return None


def _login(login: Login, command: AnyCommand, width: int) -> Text:
    if login.terminal:
        settings_ = [f"{name}={shlex.quote(value)}" for name, value in login.terminal.env.items()]
        return lines(["Run this in a terminal:", " ".join([*settings_, shlex.join(login.terminal.argv)])])
    if login.status != "choose":
        return lines([f"{login.runtime}: {login.status.replace('_', ' ')}."])
    rows = [(method.id, method.name, (method.description or "", "dim")) for method in login.methods]
    advice = f"Choose one: {command.spec.path} METHOD" if rows else f"{login.runtime} offers no login through Foredeck."
    return lines(
        [table(("METHOD", "NAME", "ABOUT"), rows, width) if rows else None, advice, login.hint and f"Or {login.hint}."]
    )


def _row(session: RemoteSession) -> Sequence[Cell]:
    updated = (session.updated_at or "")[:16].replace("T", " ")
    return session.id, (updated, "dim"), session.session_id or "", session.title or ""


_REMEMBERED = Layout(
    "The agent remembers none here.", ("ID", "UPDATED", "SESSION", "TITLE"), _row, ("UPDATED", "SESSION"), whole="ID"
)
