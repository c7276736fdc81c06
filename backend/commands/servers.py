"""Commands about MCP servers."""

import re
import shlex
from typing import Annotated, Any, Literal, cast

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ..errors import Code, ForedeckError
from ..model.base import Change, Listing, Model, Page
from ..model.library import Transport
from ..model.secrets import Redacted
from ..model.servers import ImportedServer, Server, ServerTest
from .base import Argument, Command, Flag, Paging, Spec

GROUPS = {
    "config mcp": "Keep, test and log in to MCP servers.",
    "config mcp servers": "Add, change and import the MCP servers that agents can be given.",
}
SERVER_KEYS = ("mcpservers", "mcp_servers", "servers", "mcp")
"""Where the settings of one program or another hold servers, in lower case."""


def _transport(word: Any) -> Any:
    return re.sub("streamable[-_]?", "", word.lower()) if isinstance(word, str) else word


def _by_name(given: Any) -> Any:
    """Lines of NAME=VALUE or Name: value, as a .env file has them."""
    if not isinstance(given, str):
        return given
    lines = (line.strip() for line in given.splitlines())
    pairs = [re.fullmatch(r"(?:export )?([\w.-]+)\s*[=:]\s*(.*)", line) for line in lines if line and line[0] != "#"]
    if not all(pairs):
        raise ValueError("each line must be NAME=VALUE")
    return {pair[1]: re.sub(r"""^(["'])(.*)\1$""", r"\2", pair[2]) for pair in pairs if pair}


Values = dict[str, str | Redacted | None]
_Type = Annotated[Transport | None, BeforeValidator(_transport)]
_Values = Annotated[Values | None, BeforeValidator(_by_name), Field(repr=False)]
_ID = Argument("A server's id or name.", "server")


class GivenTransport(Model):
    """`env` and `headers` are whole: a name that is left out goes, and a redacted value stays as it is stored."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    type: _Type = None
    command: str | None = None
    args: list[str] | None = Field(default=None, repr=False)
    env: _Values = None
    url: str | None = Field(default=None, repr=False)
    headers: _Values = None


class Setup(Model):
    """How a server is reached: as flags for a person, or as `transport`."""

    url: Annotated[str | None, Flag("The address of a server that is reached over HTTP.")] = None
    type: Annotated[_Type, Flag("By default stdio for a command, and for a URL http, or sse if it ends so.")] = None
    env: Annotated[_Values, Flag("Variables, a line each. `-` reads stdin.", secret=True, value="NAME=VALUE")] = None
    copy_env: Annotated[list[str], Flag("A variable to take, with its value, from your environment.")] = []
    headers: Annotated[_Values, Flag("Headers, a line each. `-` reads stdin.", secret=True, value="NAME:VALUE")] = None
    transport: Annotated[GivenTransport | None, Flag("All of that as one JSON object.", secret=True)] = None

    def for_agents(self) -> bool | Literal["ask"]:
        """The person who approves would not see what is copied."""
        return not self.copy_env and "ask"


class _Described(Model):
    description: Annotated[str | None, Flag("What it is for."), Field(max_length=1024)] = None


_Command = Annotated[list[str], Argument("After `--`: the program that is the server, and its arguments.")]


class ListServers(Command[Page[Server]], Paging):
    """List the MCP servers, each with its last test."""

    spec = Spec("config mcp servers list", ("config mcp servers list",), agents=True, short="mcp list")


class GetServer(Command[Server]):
    """Show an MCP server, without its secrets."""

    spec = Spec("config mcp servers get", ("config mcp servers get github",), agents=True, short="mcp show")
    server_id: Annotated[str, _ID]


class CreateServer(_Described, Setup, Command[Change[Server]]):
    """Add an MCP server to the library."""

    spec = Spec(
        "config mcp servers create",
        (
            "config mcp servers create time -- uvx mcp-server-time",
            "config mcp servers create issues --copy-env GITHUB_TOKEN -- github-mcp-server stdio",
            "config mcp servers create docs --url https://mcp.example.com/mcp",
        ),
        writes=True,
        agents="ask",
        short="mcp create",
    )
    name: Annotated[str, Argument("Its name.")]
    command: _Command = []
    enabled: Annotated[bool, Field(description="Whether agents are given it.")] = True


class UpdateServer(_Described, Setup, Command[Change[Server]]):
    """Change an MCP server. What is left out, or given back redacted, stays.

    A URL on another host needs the headers again.
    """

    spec = Spec(
        "config mcp servers update",
        ("config mcp servers update issues --copy-env GITHUB_TOKEN", "config mcp servers update docs --headers -"),
        writes=True,
        agents="ask",
        short="mcp edit",
    )
    server_id: Annotated[str, _ID]
    command: _Command = []
    name: Annotated[str | None, Flag("A new name. Agents that have it keep it.")] = None
    unset: Annotated[list[str], Flag("A variable or header to remove.")] = []
    enabled: Annotated[bool | None, Field(description="Whether agents are given it.")] = None


class DeleteServer(Command[Change[Server]]):
    """Delete an MCP server, with its secrets and its login."""

    spec = Spec(
        "config mcp servers delete", ("config mcp servers delete docs",), writes=True, agents="ask", short="mcp delete"
    )
    server_id: Annotated[str, _ID]
    force: Annotated[bool, Flag("Even if agents have it. They lose it.")] = False


class ToggleServer(Command[Change[Server]]):
    """Switch an MCP server off, or on again, for every agent that has it."""

    spec = Spec(
        "config mcp servers toggle", ("config mcp servers toggle docs",), writes=True, agents="ask", short="mcp toggle"
    )
    server_id: Annotated[str, _ID]
    enabled: Annotated[bool | None, Field(description="The state that it should end in. By default the other.")] = None


class ImportServers(Command[Listing[ImportedServer]]):
    """Add the servers of an `mcpServers` file, all or none. The file may also be stdin."""

    spec = Spec(
        "config mcp servers import",
        ("config mcp servers import .mcp.json", "config mcp servers import ~/.cursor/mcp.json --on-conflict skip"),
        writes=True,
        agents="ask",
        short="mcp import",
    )
    path: Annotated[str | None, Argument("A file of JSON, or of TOML by its name.", "path")] = None
    servers: Annotated[
        dict[str, Any] | list[dict[str, Any]] | None,
        Flag("The servers by name, or a list of them with `name` and `transport`.", secret=True),
        Field(repr=False),
    ] = None
    on_conflict: Annotated[
        Literal["fail", "skip", "overwrite"], Flag("What to do where a different server has the name.")
    ] = "fail"

    @model_validator(mode="before")
    @classmethod
    def _from_settings(cls, given: Any) -> Any:
        """A whole settings file on stdin has other keys too."""
        fields = cast("dict[str, Any]", given) if isinstance(given, dict) else {}
        if not (key := next((key for key in fields if key.lower() in SERVER_KEYS), None)):
            return cast("Any", given)
        return {name: value for name, value in fields.items() if name in cls.model_fields} | {"servers": fields[key]}

    def for_agents(self) -> bool | Literal["ask"]:
        """The person who approves would not see what is in a file."""
        return not self.path and "ask"


class ProbeServer(Setup, Command[ServerTest]):
    """Connect to an MCP server, saved or not, and list its tools. For a saved one the result is remembered."""

    spec = Spec(
        "config mcp test-connection",
        ("config mcp test-connection docs", "config mcp test-connection --url https://mcp.example.com/mcp"),
        writes=True,
        agents="ask",
        short="mcp test",
    )
    server_id: Annotated[str | None, _ID] = None
    name: Annotated[str, Field(description="What to call a server that is not saved.")] = "server"
    timeout: Annotated[float, Flag("Give up after this many seconds."), Field(gt=0, le=600)] = 60

    def failure_in(self, result: ServerTest) -> ForedeckError | None:
        if result.connected:
            return None
        details = result.model_dump(mode="json")
        if result.needs_login and self.server_id:
            details["suggested_command"] = f"foredeck config mcp oauth login {shlex.quote(result.id)}"
        return ForedeckError(Code.MCP_FAILED, result.message or "It did not connect.", **details)
