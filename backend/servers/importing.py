"""Servers from the settings of other programs."""

import os
from typing import Any, cast

from ..commands.servers import SERVER_KEYS
from ..errors import Code, ForedeckError
from ..model.library import McpServer
from ..runtimes.dialects import to_server
from ..runtimes.settings_files import parse, read_text
from .editing import checked, usual_transport

MOST_SERVERS = 1000

_MARKS = {"command", "url", "httpurl", "serverurl", "transport"}


def servers_in_file(path: str) -> list[McpServer]:
    if not os.path.isfile(path):
        raise ForedeckError(Code.FILE_NOT_FOUND, f"{path} is not a file.", field="path")
    return servers_in(parse(path, read_text(path)), path)


def servers_in(data: Any, where: str) -> list[McpServer]:
    """From a whole settings file, or only the part that names its servers."""
    entries = _entries(data)
    if not entries:
        raise ForedeckError(
            Code.VALIDATION, f"There are no servers in {where}: it needs `mcpServers`.", field="servers"
        )
    if len(entries) > MOST_SERVERS:
        raise ForedeckError(Code.VALIDATION, f"One import takes up to {MOST_SERVERS:,} servers.", field="servers")
    return [_server(name.strip(), _flat(entry)) for name, entry in entries.items()]


def _server(name: str, entry: Any) -> McpServer:
    server = checked(to_server(name, entry))
    is_unsaid = server.url and not {"type", "transport", "httpurl"} & {key.lower() for key in _table(entry)}
    return server.model_copy(update={"transport": usual_transport(server.url)}) if is_unsaid else server


def _entries(data: Any, *, is_named: bool = False) -> dict[str, Any]:
    if isinstance(data, list):
        listed = [_table(entry) for entry in cast("list[Any]", data)]
        named = {str(entry.get("name") or ""): {k: v for k, v in entry.items() if k != "name"} for entry in listed}
        if "" in named or len(named) < len(listed):
            raise ForedeckError(Code.VALIDATION, "Each server in a list needs a name of its own.", field="servers")
        return named
    table = _table(data)
    for key, inner in table.items():
        if key.lower() in SERVER_KEYS and not _is_server(inner):
            return _entries(inner, is_named=True)
    return table if is_named or any(map(_is_server, table.values())) else {}


def _is_server(entry: Any) -> bool:
    return any(key.lower() in _MARKS for key in _table(entry))


def _flat(entry: Any) -> Any:
    """Some spellings keep the command or address in a `transport` of its own."""
    if not (inner := _table(_table(entry).get("transport"))):
        return entry
    return {key: value for key, value in _table(entry).items() if key != "transport"} | inner


def _table(data: Any) -> dict[str, Any]:
    return cast("dict[str, Any]", data) if isinstance(data, dict) else {}
