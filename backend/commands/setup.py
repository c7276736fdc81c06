"""Commands about a first start and a last one."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model
from ..model.library import Imported, Skipped
from .base import Command, Flag, Spec, VaultFlag
from .runtimes import RuntimeCheck


class InitResult(Model):
    root: str = Field(description="The data folder.")
    already_exists: bool
    created_paths: list[str]
    vault: str | None = Field(default=None, description="The board's folder or address.")


class Init(Command[InitResult]):
    """Make your folders and this project's board.

    Doing it again changes nothing. The board is kept in the data folder unless --vault names a place for it.
    """

    spec = Spec("init", ("init", "init --vault ./vault"), writes=True, runs="anywhere")
    vault: VaultFlag = None


class RuntimeSetup(RuntimeCheck):
    imported: list[Imported] = []
    skipped: list[Skipped] = []


class SetupResult(Model):
    init: InitResult
    runtimes: list[RuntimeSetup]
    issues: list[str] = []
    next_steps: list[str]


class Setup(Command[SetupResult]):
    """Get ready for a first session.

    It does `init`, looks for runtimes, and copies the skills and MCP servers of those it finds into the library. It
    starts nothing, changes no runtime's own files, and can be run again.
    """

    spec = Spec("setup", ("setup", "setup --runtime codex", "setup --no-capabilities"), writes=True, runs="anywhere")
    runtime: Annotated[str | None, Flag("Only this runtime.", "runtime")] = None
    no_capabilities: Annotated[bool, Flag("Copy no skills or MCP servers.")] = False
    vault: VaultFlag = None


class Removable(Model):
    id: str = Field(description="What it is.")
    paths: list[str]


class Kept(Model):
    id: str = Field(description="The path.")
    reason: str


class UninstallResult(Model):
    root: str = Field(description="The data folder.")
    removed: bool
    items: list[Removable] = Field(description="What went or, in a preview, would go.")
    kept: list[Kept]
    remove_program: str = Field(description="The command that removes Foredeck itself.")


class Uninstall(Command[UninstallResult]):
    """Stop the daemon and remove all that Foredeck has stored.

    A worktree with uncommitted or unmerged work stays, and so does any file that Foredeck did not make. The program
    itself is left to what installed it.
    """

    spec = Spec("uninstall", ("uninstall --preview", "uninstall --yes"), writes=True, runs="caller")
    preview: Annotated[bool, Flag("List what would go, and change nothing.")] = False
    yes: Annotated[bool, Flag("Remove it.")] = False
    force: Annotated[bool, Flag("Even while a turn or a terminal is running.")] = False
