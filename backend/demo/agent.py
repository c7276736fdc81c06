"""The demo agent's process: real ACP, through the SDK."""

import asyncio
import os
from typing import Any, cast

from ..acp.sdk import load_sdk
from ..build import VERSION

load_sdk()

import acp  # noqa: E402
from acp import schema  # noqa: E402

from .script import Script  # noqa: E402


class DemoAgent:
    def __init__(self) -> None:
        self._workspaces: dict[str, str] = {}
        self._turns: dict[str, asyncio.Task[None]] = {}
        self._client: acp.Client

    def on_connect(self, client: acp.Client) -> None:
        self._client = client

    async def initialize(self, protocol_version: int, **_: Any) -> schema.InitializeResponse:
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION,
            agent_info=schema.Implementation(name="foredeck-demo", title="Scripted demo agent", version=VERSION),
            agent_capabilities=schema.AgentCapabilities(load_session=True),
        )

    async def new_session(self, cwd: str, **_: Any) -> schema.NewSessionResponse:
        self._workspaces[session_id := os.urandom(4).hex()] = cwd
        return schema.NewSessionResponse(session_id=session_id)

    async def load_session(self, cwd: str, session_id: str, **_: Any) -> schema.LoadSessionResponse:
        """All that the script needs to remember is in the workspace."""
        self._workspaces[session_id] = cwd
        return schema.LoadSessionResponse()

    async def prompt(self, session_id: str, **_: Any) -> schema.PromptResponse:
        script = Script(self._client, session_id, self._workspaces[session_id])
        await asyncio.wait([turn := self._turns.setdefault(session_id, asyncio.create_task(script.play()))])
        del self._turns[session_id]
        if turn.cancelled():
            return schema.PromptResponse(stop_reason="cancelled")
        turn.result()
        return schema.PromptResponse(stop_reason="end_turn")

    async def cancel(self, session_id: str, **_: Any) -> None:
        if turn := self._turns.get(session_id):
            turn.cancel()


if __name__ == "__main__":
    asyncio.run(acp.run_agent(cast("acp.Agent", DemoAgent())))
