"""One MCP server, between each runtime's spelling and ours."""

import shlex
from typing import Any, cast

from ..config.toml_file import plain_key
from ..errors import Code, ForedeckError
from ..model.base import LONGEST_COMMAND
from ..model.library import McpServer, Transport
from .homes import Dialect

Entry = dict[str, Any]

_DEEPEST = 32
_TRANSPORTS: dict[str, Transport] = {
    **dict.fromkeys(("stdio", "local"), "stdio"),
    **dict.fromkeys(("http", "remote", "streamable_http", "streamablehttp"), "http"),
    "sse": "sse",
}


def to_server(name: str, entry: Any, dialect: Dialect | None = None) -> McpServer:
    """From any runtime's spelling. `dialect` says what a bare `url` is. A refusal quotes no value."""
    if not isinstance(entry, dict):
        raise _refusal(name, "it should hold keys and values")
    if _is_deeper(entry, _DEEPEST):
        raise _refusal(name, f"it is nested more than {_DEEPEST} deep")
    left = {key: value for key, value in cast("Entry", entry).items() if value is not None}
    spelt = {plain_key(key): key for key in left}

    def take(*keys: str) -> Any:
        found = [left.pop(spelt[key]) for key in keys if key in spelt]
        return found[0] if found else None

    said, http_url, url = plain_key(str(take("type", "transport") or "")), take("httpurl"), take("url", "serverurl")
    command, args = take("command") or "", take("args") or ""
    if not isinstance(args, list | str) or (isinstance(args, str) and len(args) > LONGEST_COMMAND):
        raise _refusal(name, f"args should be a list, or a line of up to {LONGEST_COMMAND:,} characters")
    try:
        words = [*_words(command, [command]), *_words(args, shlex.split(args) if isinstance(args, str) else [])]
    except ValueError:
        raise _refusal(name, "a quote in args is not closed") from None
    if said and said not in _TRANSPORTS:
        raise _refusal(name, "its type should be stdio, http or sse")
    bare_url: Transport = "sse" if dialect and dialect.addresses["http"] != "url" else "http"
    transport = _TRANSPORTS.get(said) or ("http" if http_url else bare_url if url else "stdio")
    if not (words and words[0] if transport == "stdio" else http_url or url):
        raise _refusal(name, "it has no command" if transport == "stdio" else "it has no url")
    enabled, disabled = (str(take(key)).lower() for key in ("enabled", "disabled"))
    return McpServer(
        name=name,
        description=_text(name, take("description") or ""),
        transport=transport,
        command=_text(name, words[0]).strip() if words else "",
        args=[_text(name, word) for word in words[1:]],
        env=_texts(name, take("env", "environment")),
        url=_text(name, http_url or url or ""),
        headers=_texts(name, take("headers", "http_headers")),
        enabled=enabled != "false" and disabled != "true",
        extra=left,
    )


def to_entry(server: McpServer, dialect: Dialect) -> Entry | None:
    """None if the runtime lacks its transport. Of its extra keys, only those that the dialect lists are written."""
    entry: Entry = {"type": dialect.types.get(server.transport)}
    if server.transport == "stdio":
        command = [server.command, *server.args]
        entry |= {"command": command} if dialect.joins_command else {"command": server.command, "args": server.args}
        entry[dialect.env] = server.env
    elif address := dialect.addresses.get(server.transport):
        entry |= {address: server.url, dialect.headers: server.headers}
    else:
        return None
    extra = {key: value for key, value in server.extra.items() if key in dialect.extras}
    return {key: value for key, value in entry.items() if value} | extra


def _is_deeper(value: Any, levels: int) -> bool:
    inner = list(cast("Entry", value).values()) if isinstance(value, dict) else _words(value, [])
    return levels < 0 or any(_is_deeper(item, levels - 1) for item in inner)


def _words(value: Any, otherwise: list[Any]) -> list[Any]:
    return cast("list[Any]", value) if isinstance(value, list) else otherwise


def _text(name: str, value: Any) -> str:
    """People leave the quotes off a port or a switch."""
    if not isinstance(value, str | int | float):
        raise _refusal(name, "it has a list or a table where text belongs")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _texts(name: str, table: Any) -> dict[str, str]:
    if table and not isinstance(table, dict):
        raise _refusal(name, "its variables and headers should be names with values")
    return {key: _text(name, value) for key, value in cast("Entry", table or {}).items() if value is not None}


def _refusal(name: str, reason: str) -> ForedeckError:
    return ForedeckError(Code.VALIDATION, f"The MCP server {name} cannot be used: {reason}.", name=name)
