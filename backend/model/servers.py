"""MCP servers as every front end may see them: no record here holds a secret."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Model
from .library import Transport
from .secrets import Redacted

LoginStatus = Literal["logged_in", "logged_out", "expired", "waiting"]


class ServerTool(Model):
    id: str = Field(description="The tool's name.")
    description: str = ""


class ServerTest(Model):
    id: str = Field(description="The server's name.")
    connected: bool
    tested_at: datetime
    latency_ms: int
    tools: list[ServerTool] = []
    software: str | None = Field(default=None, description="The name and version that the server gave.")
    needs_login: bool = False
    message: str | None = Field(default=None, description="Why it did not connect.")


class ShownTransport(Model):
    """An update may give it back as it is. A secret inside `args` or `url` stands as `***`."""

    type: Transport
    command: str | None = None
    args: list[str] = []
    env: dict[str, Redacted] = {}
    url: str | None = None
    headers: dict[str, Redacted] = {}


class Server(Model):
    id: str
    name: str
    description: str = ""
    enabled: bool
    transport: ShownTransport
    used_by: list[str] = Field(default=[], description="The agents that have it.")
    login: LoginStatus | None = Field(default=None, description="Its OAuth login, if it has had one.")
    last_test: ServerTest | None = Field(default=None, description="Unless the server changed since.")


class ImportedServer(Model):
    id: str
    outcome: Literal["added", "replaced", "unchanged", "skipped"]
    before: Server | None
    after: Server


class ServerLogin(Model):
    id: str = Field(description="The same as `server_url`.")
    server_url: str
    servers: list[str] = Field(default=[], description="The names of the saved servers at that address.")
    status: LoginStatus
    authenticated: bool
    scopes: list[str] = []
    expires_at: datetime | None = Field(default=None, description="Of the access token, which may then be refreshed.")
    link: str | None = Field(default=None, description="The page that a person must open, while it is `waiting`.")
    message: str | None = Field(default=None, description="Why the last login or refresh failed.")
