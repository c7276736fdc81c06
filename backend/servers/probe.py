"""Connecting to a server as an agent would, to list its tools."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import METHOD_NOT_FOUND, UNSUPPORTED_PROTOCOL_VERSION, Implementation

from ..build import VERSION
from ..model.base import now
from ..model.library import McpServer
from ..model.safe_text import output_text
from ..model.server_secrets import HIDDEN, secrets_of, shown_args
from ..model.server_variables import expanded, variables_in
from ..model.servers import ServerTest, ServerTool
from ..network import host_of, why_unreachable
from ..processes.children import Children
from ..redaction import scrub
from .logins import Logins
from .transports import MAX_BYTES, Seen, over_http, over_stdio

MOST_PAGES = 1000
_LONGEST_TEXT = 300
_STDERR_LINES = 5


@dataclass(frozen=True)
class Place:
    """Where a test runs, and with what."""

    children: Children
    logins: Logins
    cwd: str
    env: Mapping[str, str]


async def probe(written: McpServer, place: Place, seconds: float) -> ServerTest:
    server, seen, found = expanded(written, place.env), Seen(), dict[str, Any]()
    has_own_login = "authorization" in map(str.lower, server.headers)
    if server.transport != "stdio" and not has_own_login:
        login = await place.logins.headers(written.url, place.env)
        server = server.model_copy(update={"headers": server.headers | login})
    used = variables_in(written)
    values = [*server.env.values(), *server.headers.values(), *(place.env.get(name, "") for name in used)]
    secrets = [*values, *(value.rpartition(" ")[2] for value in server.headers.values()), *secrets_of(server)]
    began = time.monotonic()

    async def list_tools(mode: str) -> None:
        if server.transport == "stdio":
            transport = over_stdio(server, place.children, place.cwd, place.env, seen)
        else:
            transport = over_http(server, place.env, seen)
        us = Implementation(name="foredeck", version=VERSION)
        async with Client(transport, mode=mode, client_info=us, cache=None) as client:
            found.update(await _listed(client, _hiding(secrets, shortest=8)), latency_ms=_since(began))

    try:
        with anyio.fail_after(seconds):
            try:
                await list_tools("legacy")  # The handshake that most agents make. Some servers die of the newer probe.
            except* MCPError as refusal:
                if getattr(_cause(refusal), "code", None) not in (METHOD_NOT_FOUND, UNSUPPORTED_PROTOCOL_VERSION):
                    raise
                await list_tools("auto")
    except Exception as error:
        if not found:  # A clumsy goodbye is no failure.
            hide = _hiding(secrets, shortest=4)
            message = scrub(_why(_cause(error), written, server.url, seen, seconds, hide))
            needs_login = seen.status == 401 and not has_own_login
            found.update(message=message, needs_login=needs_login, latency_ms=_since(began))
    return ServerTest(id=server.name, connected="message" not in found, tested_at=now(), **found)


async def _listed(client: Client, hide: Callable[[str], str]) -> dict[str, Any]:
    tools: dict[str, ServerTool] = {}
    cursor: str | None = None
    for _ in range(MOST_PAGES if client.server_capabilities.tools else 0):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            summary = hide(tool.description or "").strip().partition("\n")[0]
            tools[tool.name] = ServerTool(id=hide(tool.name)[:_LONGEST_TEXT], description=summary[:_LONGEST_TEXT])
        if not (cursor := page.next_cursor):
            break
    if cursor:
        raise _Endless
    software = (info := client.server_info) and hide(f"{info.name} {info.version}").strip()[:_LONGEST_TEXT]
    return {"tools": list(tools.values()), "software": software}


class _Endless(Exception):
    pass


def _why(
    error: BaseException, server: McpServer, url: str, seen: Seen, seconds: float, hide: Callable[[str], str]
) -> str:
    is_local = server.transport == "stdio"
    who = shown_args([server.command])[0] if is_local else host_of(url)
    lines = [line[:_LONGEST_TEXT] for line in output_text(hide(seen.stderr.decode(errors="replace"))).splitlines()]
    said = "".join(f"\n  {line}" for line in [line for line in lines if line.strip()][-_STDERR_LINES:])
    said = said and f" It last said:{said}"
    if seen.is_too_much:
        return f"{who} sent more than {MAX_BYTES >> 20} MiB."
    if seen.status:
        return f"{who} {_refusal(seen.status, server)} (HTTP {seen.status})."
    if seen.exit_code is not None and isinstance(error, MCPError):
        return f"{who} exited with {seen.exit_code} before it listed its tools.{said}"
    match error:
        case TimeoutError():
            junk = " What it printed is not MCP." * bool(seen.junk_lines)
            return f"{who} did not list its tools within {seconds:g} s.{junk}{said}"
        case _Endless():
            return f"The tools of {who} do not end within {MOST_PAGES:,} pages."
        case FileNotFoundError() if is_local:
            is_folder = "cwd" in server.extra and str(error.filename).endswith(str(server.extra["cwd"]))
            whole_line = " Give its arguments apart from it." * (" " in server.command)
            return "Its `cwd` does not exist." if is_folder else f"There is no program {who}.{whole_line}"
        case OSError() if is_local:
            return f"{who} cannot be started: {error.strerror}."
        case httpx2.TransportError() | OSError() if not isinstance(error, httpx2.SSEError):
            return why_unreachable(error, url)
        case ConnectionClosedError():
            return f"{who} closed the connection before it listed its tools.{said}"
        case MCPError():
            return f"{who} answered with an error: {hide(error.message)[:_LONGEST_TEXT]}"
        case _:
            return f"{who} does not speak MCP over {server.transport} ({type(error).__name__}).{said}"


def _refusal(status: int, server: McpServer) -> str:
    if status < 400:
        return "redirects to another address, and no secret follows; correct the URL"
    if status == 401 and "authorization" not in map(str.lower, server.headers):
        return "needs a login"
    if status in (401, 403):
        return "refused the credentials"
    if status in (400, 404, 405, 406):
        other = "http" if server.transport == "sse" else "sse"
        return f"has no MCP over {server.transport} there; check the path, or try the type {other}"
    return "has a fault of its own" if status >= 500 else "rejected the request"


def _cause(error: BaseException) -> BaseException:
    """The SDK's task groups wrap it."""
    inner: tuple[BaseException, ...] = getattr(error, "exceptions", ())
    return _cause(inner[0]) if inner else error


def _hiding(secrets: list[str], shortest: int) -> Callable[[str], str]:
    longest_first = sorted({secret for secret in secrets if len(secret) >= shortest}, key=len, reverse=True)

    def hide(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, HIDDEN)
        return scrub(text)

    return hide


def _since(began: float) -> int:
    return round((time.monotonic() - began) * 1000)
