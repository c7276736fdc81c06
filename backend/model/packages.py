"""An agent with its skills and MCP servers, as one file. The manifest is AVM's, with more checksums."""

from typing import Annotated

from pydantic import Field

from .base import Model
from .library import Kind


class PackedAgent(Model):
    name: str
    path: str
    checksum: str = ""


class PackedCapability(Model):
    kind: Kind
    name: str
    source_id: Annotated[str, Field(description="What the package's agents call it.")] = ""
    format: str = ""
    path: str
    checksum: Annotated[str, Field(description="SHA-256 of the file at `path`.")]
    folder_checksum: Annotated[str, Field(description="Of a skill's whole folder.")] = ""


class Manifest(Model):
    schema_version: str
    name: Annotated[str, Field(min_length=1, max_length=200)]
    version: str = ""
    description: str = ""
    author: str = ""
    created_at: str = ""
    agents: list[PackedAgent] = []
    capabilities: list[PackedCapability] = []


class Blank(Model):
    """Secrets that were left out."""

    id: Annotated[str, Field(description="The skill or MCP server.")]
    values: list[str]


class PackageSummary(Model):
    id: str
    name: str
    version: str
    description: str
    source: str
    agents: list[str]


class PackageDetail(Model):
    id: str
    manifest: Manifest
    files: list[str]
    source: str
    runs: Annotated[list[str], Field(description="What its agents would start, connect to or be allowed.")]
    missing: list[Blank]
    warnings: list[str]


class Exported(Model):
    id: str
    manifest: Manifest
    path: str
    left_out: list[Blank]
    warnings: list[str]


class Installed(Model):
    id: str
    manifest: Manifest
    installed_agents: list[str]
    imported_caps: list[str]
    skipped: list[str]
    renamed: dict[str, str]
    runs: list[str]
    missing: Annotated[list[Blank], Field(description="To fill in before a server can work.")]
    warnings: list[str]


class Kept(Model):
    id: str
    reason: str


class Uninstalled(Model):
    id: str
    removed: list[str]
    kept: list[Kept]
