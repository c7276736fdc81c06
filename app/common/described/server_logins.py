from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands import server_logins as commands
from ....backend.commands.base import AnyCommand
from ....backend.model.base import Change, Model, Page
from ....backend.model.servers import ServerLogin
from ....widgets.drawing.connections import (
    login_badge,
)
from ....widgets.drawing.layout import Cell, badge, facts, lines
from ..listings import Layout, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match command, result:
        case commands.ListServerLogins(), _:
            return paged(_LOGINS, cast("Page[ServerLogin]", result), width)
        case commands.LogOutOfServer(), _:
            login = cast("Change[ServerLogin]", result).before
            assert login
            said = "You were not logged in to" if login.status == "logged_out" else "Logged out of"
            return lines([f"{said} {', '.join(login.servers) or login.server_url}."])
        case _, ServerLogin() as login:
            return _login(login)
        case _:
            return None


def _login(login: ServerLogin) -> Text:
    shown = facts(
        [
            ("server", ", ".join(login.servers)),
            ("url", login.server_url),
            ("state", badge(login_badge(login))),
            ("scopes", " ".join(login.scopes)),
        ]
    )
    return lines([shown, login.message, login.link and f"Open this page to log in:\n{login.link}"])


def _login_row(login: ServerLogin) -> Sequence[Cell]:
    return ", ".join(login.servers), login.server_url, (" ".join(login.scopes), "dim")


_LOGINS = Layout("You are logged in to no MCP server.", ("SERVER", "URL", "SCOPES"), _login_row, ("SCOPES",))
