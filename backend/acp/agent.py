"""An agent that has answered `initialize`: the methods that a client may call on it."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from ..build import VERSION
from ..errors import Code, ForedeckError
from ..processes.children import Children
from ..runtimes.catalogue import by_reported_name
from ..runtimes.launch import Launch
from . import wire
from .connection import NO_SUCH_METHOD, AgentConnection, Client, Refusal
from .transport import Json

PROTOCOL_VERSION = 1
_DOWNLOAD_SECONDS = 600

Opening = Literal["new", "load", "resume", "fork"]
W = TypeVar("W", bound=wire.Wire)


class Agent:
    def __init__(self, connection: AgentConnection, hello: wire.Initialized, patience: float) -> None:
        self.connection = connection
        self.hello = hello
        self._patience = patience
        # A wrapper script hides a runtime until it names itself.
        started = connection.launch.runtime
        known = by_reported_name(hello.agent_info.get("name"))
        self.runtime = replace(known, name=started.name) if known else started

    @classmethod
    async def start(cls, launch: Launch, children: Children, client: Client, patience: float) -> "Agent":
        connection = await AgentConnection.open(launch, children, client)
        try:
            request = _initialize(launch.runtime.offer_files)
            reply = await connection.request("initialize", request, _DOWNLOAD_SECONDS if launch.downloads else patience)
            hello = _read(wire.Initialized, reply, "initialize")
            if hello.protocol_version < PROTOCOL_VERSION:
                message = f"{launch.runtime.name} speaks ACP {hello.protocol_version}, and Foredeck {PROTOCOL_VERSION}."
                raise ForedeckError(Code.AGENT_UNSUPPORTED, message)
        except BaseException:
            await connection.close(gently=False)
            raise
        return cls(connection, hello, patience)

    def offers(self, session_method: str) -> bool:
        """Whether it advertises one of the optional `session/*` methods."""
        if session_method == "load":
            return self.hello.offers("loadSession")
        return session_method == "new" or self.hello.offers("sessionCapabilities", session_method)

    def require(self, session_method: str) -> None:
        if not self.offers(session_method):
            message = f"{self.runtime.name} does not offer session/{session_method}."
            raise ForedeckError(Code.AGENT_UNSUPPORTED, message, runtime=self.runtime.name)

    @property
    def can_resume(self) -> bool:
        return self.offers("resume") or self.offers("load")

    @property
    def can_steer(self) -> bool:
        return wire.dig(self.hello.meta, "steering", "supported") is True

    async def call(self, method: str, **params: Any) -> Any:
        """For methods that answer promptly."""
        return await self.connection.request(method, params, self._patience)

    async def call_for(self, reply: type[W], method: str, **params: Any) -> W:
        return _read(reply, await self.call(method, **params), method)

    async def open_session(
        self, how: Opening, source: str | None, set_up: Json | None = None
    ) -> tuple[str, wire.SessionState]:
        self.require(how)
        params: Json = {
            "cwd": self.connection.launch.cwd,
            "mcpServers": [],
            **(set_up or {}),
            **({"sessionId": source} if source else {}),
        }
        state = await self.call_for(wire.SessionState, f"session/{how}", **params)
        if not (session_id := state.session_id if how in ("new", "fork") else source):
            raise ForedeckError(Code.AGENT_ERROR, f"{self.runtime.name} answered session/{how} without a session id.")
        return session_id, state

    async def list_sessions(self) -> list[wire.SessionInfo]:
        self.require("list")
        found: list[wire.SessionInfo] = []
        params: Json = {"cwd": self.connection.launch.cwd}
        seen: set[str | None] = {None}
        while True:
            page = await self.call_for(wire.SessionList, "session/list", **params)
            found += page.sessions
            if page.next_cursor in seen:
                return found
            seen.add(page.next_cursor)
            params["cursor"] = page.next_cursor


class _Bystander:
    """The client of an agent that has no session."""

    def on_update(self, params: Json) -> None:
        pass

    async def on_call(self, method: str, params: Any) -> Json:
        raise Refusal(NO_SUCH_METHOD, "Method not found")

    async def room(self, trickling: bool) -> None:
        pass


@asynccontextmanager
async def briefly(launch: Launch, children: Children, patience: float) -> AsyncGenerator[Agent]:
    """An agent for a question or two."""
    agent = await Agent.start(launch, children, _Bystander(), patience)
    try:
        yield agent
    finally:
        await agent.connection.close()


def _initialize(files: bool) -> Json:
    return {
        "protocolVersion": PROTOCOL_VERSION,
        "clientInfo": {"name": "foredeck", "title": "Foredeck", "version": VERSION},
        "clientCapabilities": {
            "fs": {"readTextFile": files, "writeTextFile": files},
            "terminal": True,
            "auth": {"terminal": True},
            "elicitation": {"form": {}, "url": {}},
            "plan": {},
            "session": {"configOptions": {"boolean": {}}, "notices": {}, "compaction": {}},
            "_meta": {"terminal_output": True},
        },
    }


def _read(model: type[W], reply: Any, method: str) -> W:
    try:
        return model.model_validate(reply)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise ForedeckError(Code.AGENT_ERROR, f"The reply to {method} is not ACP: {where}: {problem['msg']}.") from None
