"""`mcp serve`: a front end whose user is a model."""

import asyncio
import json
import logging
import os
import signal
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ....backend.adapter.base import Backend
from ....backend.adapter.connect import connect
from ....backend.build import VERSION
from ....backend.caller import AGENT_MARK, BOARD_VARIABLE, Caller
from ....backend.commands import envelope
from ....backend.commands.base import AnyCommand, build
from ....backend.commands.tools import (
    BOARD_FILE,
    BOARD_GROUPS,
    READY_FILE,
    SERVER_NAME,
    ServeTools,
    tools_of,
    tools_under,
)
from ....backend.errors import Code, ForedeckError
from ...launcher.opening import Opening

_INSTRUCTIONS = "Foredeck's commands. A result is {success, data, meta}, or {success, error: {code, message, details}}."
_WITHHELD = ("vault", "follow")
"""A model chooses no other board, and starts no call that never ends."""

logger = logging.getLogger(__name__)


class Tools:
    def __init__(self, backend: Backend, request: ServeTools) -> None:
        paths = [" ".join(path.lower().split()) for path in request.tools]
        if empty := next((path for path in paths if not tools_under(path)), None):
            message = f"No command under `{empty}` is open to agents."
            raise ForedeckError(Code.VALIDATION, message, field="tools", suggested_command="foredeck capabilities")
        self._backend = backend
        self._commands = tools_of(paths or BOARD_GROUPS)

    def server(self) -> Server[Any]:
        return Server(
            SERVER_NAME, version=VERSION, instructions=_INSTRUCTIONS, on_list_tools=self._list, on_call_tool=self._call
        )

    async def _list(self, _: object, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        tools = [_tool(name, command) for name, command in self._commands.items()]
        if file := self._backend.caller.env.get(READY_FILE):
            Path(file).unlink(missing_ok=True)
        return types.ListToolsResult(tools=tools)

    async def _call(self, _: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            reply = envelope.success(await self._backend.call(self._request(params.name, params.arguments or {})))
        except Exception as error:
            reply = envelope.failure(ForedeckError.logged(error, logger, params.name))
        text = types.TextContent(type="text", text=json.dumps(reply, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=reply, is_error=not reply["success"])

    def _request(self, name: str, fields: dict[str, Any]) -> AnyCommand:
        if not (command := self._commands.get(name)):
            raise ForedeckError(Code.UNKNOWN_COMMAND, f"There is no tool named {name}.", tools=list(self._commands))
        if withheld := next((field for field in _WITHHELD if field in fields), None):
            raise ForedeckError(Code.VALIDATION, f"There is no field named {withheld!r}.", field=withheld)
        return build(command, {name: value for name, value in fields.items() if value is not None})


def _tool(name: str, command: type[AnyCommand]) -> types.Tool:
    spec, schema = command.spec, command.model_json_schema()
    fields = {name: _plain(field) for name, field in schema.pop("properties", {}).items() if name not in _WITHHELD}
    schema = {key: value for key, value in schema.items() if key not in ("title", "description")}
    waits = "\n\nThe call waits until a person approves it." * (spec.agents == "ask")
    return types.Tool(
        name=name,
        description=command.help_text() + waits,
        input_schema={**schema, "properties": fields},
        annotations=types.ToolAnnotations(read_only_hint=not spec.writes, destructive_hint=spec.destructive),
    )


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """A field that may be left out need not also be nullable, which some models' APIs cannot express."""
    kinds = [kind for kind in field.get("anyOf", ()) if kind != {"type": "null"}]
    kept = {key: value for key, value in field.items() if key != "title" and value is not None}
    return {key: value for key, value in (kept | kinds[0]).items() if key != "anyOf"} if len(kinds) == 1 else kept


async def _serve(request: ServeTools, opening: Opening) -> None:
    board = json.loads(Path(file).read_bytes()) if (file := os.environ.get(BOARD_FILE)) else dict[str, str]()
    board |= {BOARD_VARIABLE: request.vault} if request.vault else {}
    caller = Caller(os.getcwd(), {AGENT_MARK: "mcp", **os.environ, **board}, descends_from_agent=True)
    async with connect(
        opening.via, ensure_daemon=opening.ensure_daemon, folders=opening.folders, caller=caller
    ) as backend:
        server = Tools(backend, request).server()
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())


def main(request: ServeTools, opening: Opening, argv: list[str]) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A thread reads stdin, and Python would wait for it.
    asyncio.run(_serve(request, opening))
    return 0
