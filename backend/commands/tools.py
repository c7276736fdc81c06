"""Commands about Foredeck's commands as MCP tools."""

from collections.abc import Sequence
from typing import Annotated

from .base import AnyCommand, Command, Done, Flag, Spec, VaultFlag

GROUPS = {"mcp": "Offer Foredeck's commands to an agent as MCP tools."}

SERVER_NAME = "foredeck"
BOARD_GROUPS = ("task", "team")
BOARD_FILE = "FOREDECK_BOARD_FILE"
"""Names a JSON file of the variables that lead to the board. They can hold a password, and agents put a server's
environment on their own command line."""
READY_FILE = "FOREDECK_READY_FILE"
"""Names a file that the server removes once it has been asked for its tools."""


class ServeTools(Command[Done]):
    """Serve Foredeck's commands as MCP tools, on stdin and stdout.

    Only commands that are open to agents become tools, and every call counts as an agent's, whoever started the
    server. By default these are the board's and the team's. The tools reach only the board that the server was
    started with.
    """

    spec = Spec(
        "mcp serve",
        ("mcp serve", "mcp serve --tools task --tools 'config cron' --tools diagnose"),
        agents=True,
        runs="terminal",
    )
    tools: Annotated[list[str], Flag("A group, a command, or `all`. Repeat it for more.", value="PATH")] = []
    vault: VaultFlag = None


def tool_name(command: type[AnyCommand]) -> str:
    return command.spec.path.replace(" ", "_").replace("-", "_")


def tools_under(path: str) -> list[type[AnyCommand]]:
    """What takes over a process, or has only a stream to give, can be no tool."""
    from .table import LISTED
    from .watch import Followed

    return [
        command
        for name, entry in LISTED.entries.items()
        if (f"{name} ".startswith(f"{path} ") or (path == "all" and not entry.alias_of))
        and (command := LISTED[name]).spec.agents
        and command.spec.runs != "terminal"
        and command.result_type() is not Followed
    ]


def tools_of(paths: Sequence[str]) -> dict[str, type[AnyCommand]]:
    return {tool_name(command): command for path in paths for command in tools_under(path)}
