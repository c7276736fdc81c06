"""`mcp serve`, through the MCP SDK's own client."""

import json

import jsonschema
from mcp import Client, StdioServerParameters

from foredeck.app.headless.foreground.tools import Tools
from foredeck.backend.board.location import init_board
from foredeck.backend.commands.table import COMMANDS
from foredeck.backend.commands.tools import ServeTools, tool_name
from support.deck import FOREDECK


async def test_a_server_that_a_person_started_still_calls_as_an_agent_and_only_on_its_own_board(deck, cli):
    board = str(deck.root / "board")
    await init_board(board, deck.caller, deck.folders)
    server = StdioServerParameters(
        command=FOREDECK, args=["mcp", "serve", "--vault", board], env=deck.env, cwd=deck.workspace
    )
    async with Client(server) as client:

        async def use(tool, **fields):
            result = await client.call_tool(tool, fields)
            reply = json.loads(result.content[0].text)
            assert (reply, result.is_error) == (result.structured_content, not reply["success"])
            return reply["data"] if reply["success"] else reply["error"]["code"]

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {name.split("_")[0] for name in tools} == {"task", "team"}
        assert [tools[name].annotations.read_only_hint for name in ("task_list", "task_create")] == [True, False]
        assert "vault" not in tools["task_create"].input_schema["properties"]

        task = await use("task_create", description="Write the docs", priority="high", role=None)
        assert await use("task_create", description="Run this", check="touch ran") == "FORBIDDEN"
        assert await use("task_create", description="Elsewhere", vault=str(deck.root)) == "VALIDATION"
        assert await use("task_create") == "MISSING_INPUT"
        assert await use("task_merge", id=task["id"]) == "UNKNOWN_COMMAND"
        await use("team_send", text="Hello")
        assert [message["sender"] for message in await use("team_messages")] == ["an agent"]
    assert [t["description"] for t in (await cli("task", "list", "--vault", board, "--json")).data] == [
        "Write the docs"
    ]


async def test_every_tool_is_open_to_agents_and_has_a_valid_schema(backend):
    async with Client(Tools(backend, ServeTools(tools=["all"])).server()) as client:
        tools = (await client.list_tools()).tools
    commands = {tool_name(command): command for command in COMMANDS.values()}
    assert len(tools) > 30
    for tool in tools:
        spec = commands[tool.name].spec
        assert spec.agents
        assert tool.annotations.destructive_hint == spec.destructive
        assert len(f"mcp__foredeck__{tool.name}") <= 64
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
