"""The skills and MCP servers that agents are given."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Model

Kind = Literal["skill", "mcp"]
Transport = Literal["stdio", "http", "sse"]

FORMATS: dict[Kind, str] = {"skill": "skill_md", "mcp": "mcp_config_v1"}


class Capability(Model):
    """A skill or an MCP server in the library. It holds no secret."""

    id: Annotated[str, Field(description="`skill/NAME` or `mcp/NAME`. It stays when the content or the name changes.")]
    kind: Kind
    name: str
    description: str = ""
    version: str = ""
    source: Annotated[str, Field(description="user, runtime, package, market, external or drift.")] = "user"
    checksum: Annotated[str, Field(description="SHA-256 of all its content.")]
    import_from: Annotated[str, Field(description="The runtime, package or folder that it came from.")] = ""
    format: Annotated[str, Field(description="skill_md or mcp_config_v1.")]
    enabled: bool = True
    copy_of: Annotated[str, Field(description="The name that it would have, had another not taken it.")] = ""

    @property
    def deliver_as(self) -> str:
        """The name that a runtime knows it by."""
        return self.copy_of or self.name


class McpServer(Model):
    """With its secrets: never a command's result."""

    name: str
    description: str = ""
    transport: Transport = "stdio"
    command: str = ""
    args: list[str] = Field(default=[], repr=False)
    env: dict[str, str] = Field(default={}, repr=False)
    url: str = Field(default="", repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)
    extra: dict[str, Any] = Field(default={}, repr=False, description="Keys that only some runtime knows.")
    enabled: bool = True
