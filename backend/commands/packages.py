"""Commands that pass an agent on, with its skills and MCP servers, as one file."""

from typing import Annotated

from pydantic import Field

from ..model.base import Page
from ..model.packages import Exported, Installed, PackageDetail, PackageSummary, Uninstalled
from .agents import OnConflictFlag
from .base import Argument, Command, Flag, Paging, Spec

GROUPS = {"package": "Share an agent, with its skills and MCP servers, as one file."}

_File = Annotated[str, Argument("A package, ours or AVM's.", "path")]
_Name = Annotated[str, Argument("An installed package.", "package")]


class ExportPackage(Command[Exported]):
    """Write an agent, with its skills and MCP servers, to a zip file.

    Secrets are left out, and so is its provider.
    """

    spec = Spec("package export", ("package export reviewer", "package export reviewer -o ~/share"), writes=True)
    agent: Annotated[str, Argument("The agent.", "named_agent")]
    output: Annotated[str, Flag("A file or a folder. By default AGENT.avm.zip here.", "path", letter="-o")] = "."
    no_skills: Annotated[bool, Flag("Leave its skills out.")] = False
    no_mcp: Annotated[bool, Flag("Leave its MCP servers out.")] = False
    overwrite: Annotated[bool, Flag("Replace the file if it exists.")] = False


class InspectPackage(Command[PackageDetail]):
    """Check a package, and show what it holds and what it would run."""

    spec = Spec("package inspect", ("package inspect reviewer.avm.zip",), agents=True)
    file: _File


class InstallPackage(Command[Installed]):
    """Install a package, whole or not at all.

    If it would run anything, that is shown first and needs --yes. A skill or server of yours is never replaced: a
    different one of the same name is put beside it.
    """

    spec = Spec(
        "package install",
        ("package install reviewer.avm.zip", "package install reviewer.avm.zip --on-conflict rename --yes"),
        writes=True,
    )
    file: _File
    on_conflict: OnConflictFlag = "cancel"
    yes: Annotated[bool, Flag("Agree to what it would run.")] = False
    seen: Annotated[str | None, Field(description="Agree only if what it would run still has this digest.")] = None


class ListPackages(Command[Page[PackageSummary]], Paging):
    """List installed packages."""

    spec = Spec("package list", ("package list",), agents=True)


class ShowPackage(Command[PackageDetail]):
    """Show an installed package."""

    spec = Spec("package show", ("package show reviewer",), agents=True)
    name: _Name


class UninstallPackage(Command[Uninstalled]):
    """Delete what a package installed, except what you have changed or given to another agent."""

    spec = Spec("package uninstall", ("package uninstall reviewer --yes",), writes=True)
    name: _Name
    yes: Annotated[bool, Flag("Confirm the deletion.")] = False
