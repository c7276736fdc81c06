"""Taking files from one version back to another, with whatever has been done to them since kept. These calls block."""

import os
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import Code, ForedeckError
from ..files import write_atomically
from .merge import Overlap, merge
from .shadow import LINK, MAX_FILE, PLAIN, PROGRAM, Change, Shadow, Version


class File(NamedTuple):
    mode: str
    content: bytes


class Wish(NamedTuple):
    """The file was `was` once, and the change from `wanted` to that is to be taken back. None is no file."""

    path: str
    was: File | None
    wanted: File | None


class Move(NamedTuple):
    path: str
    now: File | None
    then: File | None


class _Conflict(Exception):
    pass


def plan(workspace: str, wishes: list[Wish]) -> tuple[list[Move], dict[str, str]]:
    """What to do, and why each of the other paths cannot be done."""
    moves, conflicts = list[Move](), dict[str, str]()
    for wish in wishes:
        try:
            now = on_disk(workspace, wish.path)
            if (then := _resolve(wish, now)) != now:
                moves.append(Move(wish.path, now, then))
        except _Conflict as conflict:
            conflicts[wish.path] = str(conflict)
    leaving = {move.path for move in moves if not move.then}
    for move in moves:
        if move.then and not move.now and (obstacle := _in_the_way(workspace, move.path, leaving)):
            conflicts[move.path] = f"{obstacle} is in its way"
    return moves, conflicts


def remember(shadow: Shadow, moves: list[Move]) -> list[Change]:
    """Store both sides of each move, so that it can be taken back in turn."""
    contents = list(dict.fromkeys(file.content for move in moves for file in (move.now, move.then) if file))
    with tempfile.TemporaryDirectory(dir=shadow.folder) as folder:
        blobs = dict(zip(contents, shadow.keep(_written(folder, contents)), strict=True))
    return [
        Change(move.path, *(file and Version(file.mode, blobs[file.content]) for file in move[1:])) for move in moves
    ]


def carry_out(workspace: str, moves: list[Move]) -> None:
    """All of them or, as far as the disk allows, none."""
    done: list[Move] = []
    try:
        for move in sorted(moves, key=lambda move: move.then is not None):  # What leaves makes room first.
            try:
                unchanged = on_disk(workspace, move.path) == move.now
            except _Conflict:
                unchanged = False
            if not unchanged:
                raise ForedeckError(Code.UNDO_CONFLICT, f"{move.path!a} changed just now, so nothing was done.")
            _put(workspace, move.path, move.then)
            done.append(move)
    except BaseException:
        for move in reversed(done):
            _put(workspace, move.path, move.now)
        raise


def on_disk(workspace: str, path: str) -> File | None:
    """A folder counts as no file, and so does what lies behind a link: nothing is read or written through one."""
    full = os.path.join(workspace, path)
    if os.path.realpath(os.path.dirname(full)) != os.path.dirname(full) or not os.path.lexists(full):
        return None
    status = os.lstat(full)
    if stat.S_ISLNK(status.st_mode):
        return File(LINK, os.readlink(os.fsencode(full)))
    if stat.S_ISDIR(status.st_mode):
        return None
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE:
        raise _Conflict("it is now too large to keep a copy of, or no ordinary file")
    return File(PROGRAM if status.st_mode & stat.S_IXUSR else PLAIN, Path(full).read_bytes())


def _resolve(wish: Wish, now: File | None) -> File | None:
    _, was, wanted = wish
    if now in (was, wanted):
        return wanted
    if not (now and was and wanted):
        raise _Conflict(f"it has been {'deleted' if not now else 'changed' if was else 'made again'} since")
    if LINK in (now.mode, was.mode, wanted.mode):
        raise _Conflict("it has been changed since, and a link cannot be merged")
    mode = wanted.mode if now.mode == was.mode else now.mode
    if now.content == was.content or was.content == wanted.content:
        return File(mode, wanted.content if now.content == was.content else now.content)
    if now.content == wanted.content:
        return File(mode, now.content)
    if any(b"\0" in file.content for file in (now, was, wanted)):
        raise _Conflict("it has been changed since, and it is not text")
    try:
        return File(mode, merge(was.content, now.content, wanted.content))
    except Overlap as overlap:
        raise _Conflict(f"line {overlap.line} has been changed since") from None


def _in_the_way(workspace: str, path: str, leaving: set[str]) -> str | None:
    for parent in map(str, reversed(Path(path).parents[:-1])):
        full = os.path.join(workspace, parent)
        if os.path.islink(full) or (os.path.lexists(full) and not os.path.isdir(full)):
            return None if parent in leaving else parent
    for folder, folders, files in os.walk(os.path.join(workspace, path)):
        for name in files + [name for name in folders if os.path.islink(os.path.join(folder, name))]:
            if (inside := os.path.relpath(os.path.join(folder, name), workspace)) not in leaving:
                return inside
    return None


def _put(workspace: str, path: str, file: File | None) -> None:
    full = os.path.join(workspace, path)
    if os.path.islink(full) or (os.path.isfile(full) and (not file or file.mode == LINK)):
        os.unlink(full)
    if not file:
        with suppress(OSError):  # Folders that it leaves empty go with it.
            for parent in Path(path).parents[:-1]:
                os.rmdir(os.path.join(workspace, parent))
        return
    for folder, _, _ in os.walk(full, topdown=False):
        os.rmdir(folder)
    os.makedirs(os.path.dirname(full), exist_ok=True)
    if file.mode == LINK:
        os.symlink(file.content, os.fsencode(full))
        return
    write_atomically(full, file.content, private=False)
    bits = stat.S_IMODE(os.stat(full).st_mode)
    if bool(bits & stat.S_IXUSR) != (file.mode == PROGRAM):
        os.chmod(full, bits | (bits & 0o444) >> 2 if file.mode == PROGRAM else bits & ~0o111)


def _written(folder: str, contents: Iterable[bytes]) -> list[str]:
    paths: list[str] = []
    for content in contents:
        paths.append(os.path.join(folder, str(len(paths))))
        Path(paths[-1]).write_bytes(content)
    return paths
