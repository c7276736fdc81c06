"""Commands about the ACP registry."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Model, Page
from .base import Argument, Command, Flag, Paging, Spec

GROUPS = {"registry": "Find, install and update runtimes from the ACP registry."}


class Distribution(Model):
    """What would be downloaded and run on this machine."""

    kind: Literal["binary", "npx", "uvx"]
    source: str = Field(description="The package, or the archive's address.")
    sha256: str | None = None
    program: str | None = Field(default=None, description="In the archive.")
    args: list[str] = []
    env: dict[str, str] = Field(default={}, description="From the registry, and so public.")


class RegistryEntry(Model):
    id: str
    runtime: str = Field(description="Its name for --agent.")
    name: str
    version: str | None = None
    description: str = ""
    repository: str | None = None
    authors: list[str] = []
    license: str | None = None
    distribution: Distribution | None = None
    obstacle: str | None = Field(default=None, description="Why it cannot be installed here.")
    installed_version: str | None = None
    update_available: bool = False
    made_to_ask: bool = Field(description="Whether Foredeck knows how to make it ask before it acts.")


class RegistryPage(Page[RegistryEntry]):
    source: Literal["registry", "cache", "built_in"]
    fetched_at: datetime | None = None
    problem: str | None = Field(default=None, description="Why the registry itself did not answer.")
    skipped: int = Field(default=0, description="Entries that could not be read.")


class Installed(Model):
    id: str
    runtime: str
    status: Literal["installed", "updated", "unchanged", "removed"]
    version: str | None = None
    previous_version: str | None = None
    folder: str
    sha256: str | None = None
    notes: list[str] = []


_Id = Annotated[str, Argument("Its id in the registry, or its runtime's name.", "registry")]
_Yes = Annotated[bool, Flag("Download it and run it. Without this, it shows what it would.")]
_Seen = Annotated[str | None, Field(description="Go on only if what would be downloaded still has this digest.")]


class Browsing(Model):
    refresh: Annotated[bool, Flag("Ask the registry even if its last answer is less than an hour old.")] = False
    offline: Annotated[bool, Flag("Use only its last answer, or else the built-in list.")] = False


class SearchRegistry(Command[RegistryPage], Paging, Browsing):
    """Find agents in the registry by name, description or author."""

    spec = Spec("registry search", ("registry search google",), agents=True)
    query: Annotated[str, Argument("Words that must all be there.", words=True), Field(max_length=1000)]


class ListRegistry(Command[RegistryPage], Paging, Browsing):
    """List the agents in the registry, and which are installed."""

    spec = Spec("registry list", ("registry list", "registry list --installed"), agents=True)
    installed: Annotated[bool, Flag("Only those that were installed from it.")] = False


class ShowRegistryEntry(Command[RegistryEntry], Browsing):
    """Show an agent of the registry, and what installing it would download and run."""

    spec = Spec("registry show", ("registry show goose",), agents=True)
    id: _Id


class InstallRuntime(Command[Installed]):
    """Install a runtime from the registry.

    It goes into Foredeck's data folder, and counts as installed only once it has started and answered.
    """

    spec = Spec(
        "registry install",
        ("registry install goose", "registry install goose --yes"),
        writes=True,
        streams=True,
        reports_progress=True,
    )
    id: _Id
    yes: _Yes = False
    force: Annotated[bool, Flag("Install it again even if that version, or a later one, is there.")] = False
    seen: _Seen = None


class UpdateRuntimes(Command[Page[Installed]]):
    """Bring runtimes that came from the registry to its latest version.

    The old version stays in use until the new one has started and answered.
    """

    spec = Spec(
        "registry update",
        ("registry update", "registry update goose --yes"),
        writes=True,
        streams=True,
        reports_progress=True,
    )
    id: Annotated[str | None, Argument("Only this one.", "registry")] = None
    yes: _Yes = False
    seen: _Seen = None


class UninstallRuntime(Command[Installed]):
    """Remove a runtime that came from the registry. Its own settings and login stay."""

    spec = Spec("registry uninstall", ("registry uninstall goose --yes",), writes=True)
    id: _Id
    yes: Annotated[bool, Flag("Remove it.")] = False
