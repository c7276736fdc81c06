"""The skills and MCP servers that agents are given."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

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
    source: Annotated[str, Field(description="user, runtime, package, market, external, drift or built_in.")] = "user"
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


class CapabilityDetail(Capability):
    used_by: list[str] = []
    path: Annotated[str | None, Field(description="A skill's folder.")] = None
    files: list[str] = []
    runs: Annotated[str | None, Field(description="A server's command or address, less its secrets.")] = None
    env_keys: list[str] = []
    header_keys: list[str] = []


class Elsewhere(Model):
    runtime: Annotated[str, Field(description="A runtime's name, or external, or market.")]
    kind: Kind
    name: str
    path: str
    version: str = ""


class Candidate(Model):
    """A record of the library, or something that could become one."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    id: str
    kind: Kind
    name: str
    description: str = ""
    source: str
    record: Capability | None = None
    elsewhere: Elsewhere | None = Field(default=None, serialization_alias="global", validation_alias="global")
    imported: Annotated[bool, Field(description="The library has this very content.")] = False
    conflict: Annotated[bool, Field(description="The library has other content under this name.")] = False
    problem: Annotated[str | None, Field(description="Why it cannot be imported.")] = None


class Imported(Model):
    id: str
    created: bool
    replaced: bool = False
    source: str


class Skipped(Model):
    kind: Kind
    name: str
    reason: str


class Bootstrapped(Model):
    imported: list[Imported]
    skipped: list[Skipped]


class SkillSource(Model):
    id: str
    kind: Literal["library", "runtime", "external", "market"]
    name: str
    path: str
    enabled: bool = True
    url: str | None = None
    commit: str | None = None
