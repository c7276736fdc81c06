"""Checks of the ground that Foredeck stands on: git, its folders, its store and its daemon."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from sqlite3 import Connection

from ..commands.lifetime import DaemonStatus
from ..commands.runtimes import Check
from ..folders import Folders
from ..paths import shown
from ..runtimes.launch import find_program
from ..store.database import Database
from ..workspace.git import Git
from .belongings import HOLDING_SECRETS, matches

_OLDEST_GIT = (2, 38)
"""The first with `merge-tree --write-tree`."""


def check_git(env: Mapping[str, str]) -> Check:
    needed = "undo, worktrees, tasks and file completion need it"
    if not (git := find_program("git", env)):
        return Check(id="git", status="warning", message=f"git is not on PATH; {needed}.", fix="Install git.")
    if not (version := re.search(rb"\d+(\.\d+)+", Git("/", env).attempt("--version", timeout=10).stdout)):
        return Check(id="git", status="warning", message=f"{git} does not run; {needed}.", fix="Install git again.")
    if tuple(map(int, version[0].split(b"."))) < _OLDEST_GIT:
        message = f"{git} is version {version[0].decode()}, which cannot find a merge's conflicts ahead of it."
        return Check(
            id="git", status="warning", message=message, fix="Install git {}.{} or newer.".format(*_OLDEST_GIT)
        )
    return Check(id="git", status="ok", message=f"{git}, version {version[0].decode()}")


def check_folders(folders: Folders) -> Iterator[Check]:
    existing = [folder for folder in dict.fromkeys(folders) if os.path.lexists(folder)]
    for folder in existing:
        name, quoted = shown(folder), shlex.quote(shown(folder))
        if not os.path.isdir(folder):
            yield Check(id="folders", status="error", message=f"{name} is not a folder.", fix="Move it aside.")
        elif not os.access(folder, os.W_OK | os.X_OK):
            fix = f"chown -R $USER {quoted} && chmod 700 {quoted}"
            yield Check(id="folders", status="error", message=f"You cannot write in {name}.", fix=fix)
        elif mode := os.stat(folder).st_mode & 0o066:
            message = f"Other users can {'write' if mode & 0o022 else 'look'} in {name}."
            yield Check(id="folders", status="warning", message=message, fix=f"chmod 700 {quoted}")
    if exposed := [shown(str(path)) for path in matches(folders, HOLDING_SECRETS) if _is_exposed(str(path))]:
        message = f"Other users can read {', '.join(exposed)}, where there may be secrets."
        yield Check(id="folders", status="warning", message=message, fix=f"chmod 600 {shlex.join(exposed)}")


def _is_exposed(path: str) -> bool:
    return os.path.isfile(path) and bool(os.stat(path).st_mode & 0o077)


async def check_store(database: Database) -> Check:
    def examine(db: Connection) -> str:
        return db.execute("PRAGMA quick_check(1)").fetchone()[0]

    path = database.path
    if (found := await database.run(examine)) != "ok":
        fix = "Stop the daemon and move it aside."
        return Check(id="store", status="error", message=f"{path} is damaged: {found}", fix=fix)
    if _is_exposed(path):
        fix = f"chmod 600 {shlex.quote(path)}"
        return Check(id="store", status="warning", message=f"Other users can read {path}.", fix=fix)
    return Check(id="store", status="ok", message=path)


def check_daemon(daemon: DaemonStatus) -> Check:
    if not daemon.running:
        return Check(id="daemon", status="ok", message="Not running. It starts when a command needs it.")
    if daemon.outdated:
        fix = "foredeck daemon restart --when-idle"
        return Check(id="daemon", status="warning", message="It is older than the installed Foredeck.", fix=fix)
    return Check(id="daemon", status="ok", message=f"Running, pid {daemon.pid}.")
