"""What Foredeck has found out about MCP servers."""

from datetime import datetime

from pydantic import Field

from .base import Model


class ServerTool(Model):
    id: str = Field(description="The tool's name.")
    description: str = ""


class ServerTest(Model):
    id: str = Field(description="The server's name in the library.")
    connected: bool
    tested_at: datetime
    latency_ms: int
    tools: list[ServerTool] = []
    software: str | None = Field(default=None, description="The name and version that the server gave.")
    needs_login: bool = False
    message: str | None = Field(default=None, description="Why it did not connect.")
