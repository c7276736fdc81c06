"""`${NAME}` and `${NAME:-default}` in an MCP server's settings. Some programs write `${env:NAME}`."""

import re
from collections.abc import Mapping

from .library import McpServer

_REFERENCE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^{}]*))?\}")


def variables_in(server: McpServer) -> list[str]:
    return [name for name, _ in _REFERENCE.findall(server.model_dump_json())]


def expanded(server: McpServer, env: Mapping[str, str], *, keep: bool = True) -> McpServer:
    """With each reference filled in. One that has no value stays, if `keep`."""

    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        return env.get(name, found[0] * keep) if default is None else env.get(name) or default

    def fill(text: str) -> str:
        return _REFERENCE.sub(value, text)

    return server.model_copy(
        update={
            "command": fill(server.command),
            "args": list(map(fill, server.args)),
            "url": fill(server.url),
            "env": {name: fill(value) for name, value in server.env.items()},
            "headers": {name: fill(value) for name, value in server.headers.items()},
        }
    )
