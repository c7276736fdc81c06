"""Commands about OAuth logins to MCP servers."""

from typing import Annotated

from pydantic import Field

from ..model.base import Change, Page
from ..model.servers import ServerLogin
from .base import Argument, Command, Flag, Paging, Spec

GROUPS = {"config mcp oauth": "Log in to MCP servers that ask for it."}

_Address = Annotated[str, Argument("A saved server's name, or a server's URL.", "server")]


class CheckServerLogin(Command[ServerLogin]):
    """Say whether you are logged in to an MCP server."""

    spec = Spec("config mcp oauth check-status", ("config mcp oauth check-status docs",), agents=True)
    server_url: _Address
    wait: Annotated[bool, Flag("First wait for the end of a login that is under way.")] = False


class LogInToServer(Command[ServerLogin]):
    """Log in to an MCP server: open the link that this prints, in a browser on the same machine."""

    spec = Spec(
        "config mcp oauth login",
        ("config mcp oauth login docs",),
        writes=True,
        agents="ask",
        streams=True,
        short="mcp login",
    )
    server_url: _Address
    no_wait: Annotated[bool, Flag("Return with the link. The daemon finishes the login.")] = False
    scope: Annotated[list[str], Flag("A scope to ask for, in place of those that the server suggests.")] = []
    port: Annotated[int, Flag("The loopback port for the browser. By default any."), Field(ge=0, le=65535)] = 0
    client_id: Annotated[str | None, Flag("For a server whose clients must be registered beforehand.")] = None
    client_secret: Annotated[str | None, Flag("That client's secret.", secret=True), Field(repr=False)] = None
    timeout: Annotated[float, Flag("Give up after this many seconds."), Field(gt=0, le=1500)] = 300


class LogOutOfServer(Command[Change[ServerLogin]]):
    """Forget the login to an MCP server, and have its tokens revoked."""

    spec = Spec(
        "config mcp oauth logout", ("config mcp oauth logout docs",), writes=True, agents="ask", short="mcp logout"
    )
    server_url: _Address


class ListServerLogins(Command[Page[ServerLogin]], Paging):
    """List the MCP servers that you are logged in to."""

    spec = Spec("config mcp oauth authenticated", ("config mcp oauth authenticated",), agents=True)
