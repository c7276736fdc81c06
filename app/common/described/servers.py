import shlex
from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands import servers as commands
from ....backend.commands.base import AnyCommand
from ....backend.model.base import Change, Listing, Model, Page
from ....backend.model.servers import ImportedServer, Server, ServerTest
from ....widgets.drawing.connections import (
    connection_badge,
    connection_text,
    server_badge,
    server_facts,
    whereabouts,
)
from ....widgets.drawing.layout import Cell, badge, lines
from ....widgets.drawing.wording import age
from ..listings import Layout, laid_out, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match command, result:
        case commands.ListServers(), _:
            return paged(_SERVERS, cast("Page[Server]", result), width)
        case commands.ImportServers(), _:
            return laid_out(_IMPORTED, cast("Listing[ImportedServer]", result).items, width)
        case commands.CreateServer() | commands.UpdateServer() | commands.ToggleServer() | commands.DeleteServer(), _:
            return _changed(command, cast("Change[Server]", result), width)
        case _, Server() as server:
            return server_facts(server, width)
        case commands.ProbeServer(), ServerTest() as test:
            return _test(command, test, width)
        case _:
            return None


def _changed(command: AnyCommand, change: Change[Server], width: int) -> Text:
    if not (server := change.after):
        assert change.before
        users = ", ".join(change.before.used_by)
        return lines([f"Deleted {change.before.name}" + f", and took it from {users}" * bool(users) + "."])
    if isinstance(command, commands.ToggleServer):
        return lines([f"{server.name} is {'on' if server.enabled else 'off'}, from each agent's next start."])
    return server_facts(server, width)


def _test(command: commands.ProbeServer, test: ServerTest, width: int) -> Text:
    about = " · ".join(filter(None, (test.software, f"{test.latency_ms:,} ms")))
    heading = Text.assemble(badge(connection_badge(test)), "  ", lines([about]))
    target = shlex.quote(test.id) if command.server_id else "URL"
    advice = Text.assemble(lines([f"Log in with `mcp login {target}`."]), style="dim")
    return lines([heading, connection_text(test, width) or None, advice if test.needs_login else None])


def _server(server: Server) -> Sequence[Cell]:
    tested, users = age(server.last_test.tested_at) if server.last_test else "", ", ".join(server.used_by)
    return server.name, badge(server_badge(server)), (tested, "dim"), server.transport.type, users, whereabouts(server)


def _imported(imported: ImportedServer) -> Sequence[Cell]:
    outcome = imported.outcome, "green" if imported.outcome in ("added", "replaced") else "dim"
    return imported.after.name, outcome, imported.after.transport.type, whereabouts(imported.after)


_SERVERS = Layout(
    "No MCP servers. Add one with `mcp create` or `mcp import`.",
    ("NAME", "STATE", "AGE", "TYPE", "AGENTS", "COMMAND OR URL"),
    _server,
    spare=("AGE", "AGENTS", "TYPE"),
)
_IMPORTED = Layout("", ("NAME", "OUTCOME", "TYPE", "COMMAND OR URL"), _imported)
