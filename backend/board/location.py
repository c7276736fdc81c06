"""Which board a caller means."""

import hashlib
import os
import re
import shlex
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from ..background import finish_apart
from ..caller import BOARD_VARIABLE, Caller
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.base import Model
from ..model.board import BoardStatus
from ..model.trust import PowerfulFile
from ..paths import project_of, shorten, shown
from .board import Board
from .store import Store
from .vault.store import Vault, is_vault

_DATABASE = re.compile(r"(postgres(?:ql)?)(://.*)", re.IGNORECASE | re.DOTALL)


class BoardMade(Model):
    id: str
    created: bool


@asynccontextmanager
async def open_board(vault: str | None, caller: Caller, folders: Folders) -> AsyncGenerator[Board]:
    board = Board(await finish_apart(_locate, vault, caller, folders))
    try:
        await finish_apart(board.store.verify)
        yield board
    finally:
        await board.close()


async def init_board(vault: str | None, caller: Caller, folders: Folders) -> BoardMade:
    """Doing it again changes nothing. A person who makes a project's ./vault need not be asked to trust it."""

    def make() -> BoardMade:
        store = _locate(vault, caller, folders)
        try:
            created = store.make()
        finally:
            store.close()
        if created and not caller.is_agent and store.address == _vault_of(caller.path(".")):
            from ..runtimes.trust import Trust

            Trust(folders, caller.env.get("HOME", "/")).agree(caller.path("."), vault_powers(caller.path(".")))
        return BoardMade(id=store.name, created=created)

    return await finish_apart(make)


async def board_status(vault: str | None, caller: Caller, folders: Folders) -> BoardStatus:
    async with open_board(vault, caller, folders) as board:
        return await board.status()


def vault_powers(workspace: str) -> list[PowerfulFile]:
    """The workspace's ./vault, as something to trust. It is trusted once, for its tasks change all day."""
    if not (folder := _vault_of(workspace)):
        return []
    says = ["A task board: workers would do its tasks, and run their checks, now and as it changes."]
    with suppress(ForedeckError, OSError):
        checks = dict.fromkeys(task.check for task in Vault(folder).tasks("pending") if task.check)
        says += [f"check = {check[:200]}" for check in list(checks)[:10]]
    return [PowerfulFile(id=shown(shorten(folder, project_of(workspace))), digest=_digest(folder), says=says)]


def main_checkout(folder: str) -> str:
    """The project that holds the folder or, if that is a linked worktree, the checkout that it was made from."""
    project = project_of(folder)
    with suppress(OSError):
        link = os.fsdecode(Path(project, ".git").read_bytes()).removeprefix("gitdir:").strip()
        own = os.path.join(project, link)
        common = os.path.realpath(os.path.join(own, os.fsdecode(Path(own, "commondir").read_bytes()).strip()))
        # Anyone can write a .git file. Only the repository can say that the worktree is its own.
        back = os.path.realpath(os.path.join(own, os.fsdecode(Path(own, "gitdir").read_bytes()).strip()))
        if back == os.path.join(project, ".git") and os.path.realpath(own).startswith(f"{common}/worktrees/"):
            return common.removesuffix("/.git")
    return project


def _locate(vault: str | None, caller: Caller, folders: Folders) -> Store:
    if named := vault or caller.env.get(BOARD_VARIABLE):
        if address := _DATABASE.fullmatch(named.strip()):
            return _database(address[1].lower() + address[2], caller)
        if "://" in named or re.search(r"\b(password|dbname|host)=", named):  # Not repeated: it may hold a password.
            raise ForedeckError(Code.VALIDATION, "A board is a folder, or a postgresql:// address.", field="vault")
        return Vault(caller.path(named))
    here = caller.path(".")
    if folder := _vault_of(here):
        from ..runtimes.trust import Trust

        if not Trust(folders, caller.env.get("HOME", "/")).has_agreed(_digest(folder)):
            message = f"{shown(folder)} is a task board that you have not trusted, and tasks carry commands."
            suggestion = f"foredeck workspace trust --workspace {shlex.quote(shown(here))}"
            raise ForedeckError(Code.WORKSPACE_UNTRUSTED, message, workspace=shown(here), suggested_command=suggestion)
        return Vault(folder)
    project = main_checkout(here)
    name = f"{re.sub(r'[^A-Za-z0-9_-]+', '', os.path.basename(project))[:40] or 'project'}-{_digest(project)[:8]}"
    return Vault(os.path.join(folders.data, "boards", name), on_demand=True)


def _vault_of(folder: str) -> str | None:
    """A worktree's copy of a committed vault is no board of its own, so the main checkout's comes first."""
    main = main_checkout(folder)
    places = (os.path.join(main, os.path.relpath(folder, project_of(folder))), main, folder)
    found = next(filter(is_vault, (f"{place}/vault" for place in places)), None)
    return found and os.path.realpath(found)


def _digest(folder: str) -> str:
    return hashlib.sha256(b"board\0" + os.fsencode(folder)).hexdigest()


def _database(address: str, caller: Caller) -> Store:
    try:
        from .postgres.store import Database
    except ImportError:
        message = "A board on PostgreSQL needs psycopg. Install Foredeck again with its extra: foredeck[postgres]."
        raise ForedeckError(Code.BOARD_UNAVAILABLE, message, field="vault") from None
    return Database(address, caller.env)
