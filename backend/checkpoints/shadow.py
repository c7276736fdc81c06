"""A git directory of our own over a workspace. The user's index, stash, branches and hooks are never touched.

These calls block. One caller at a time may use a shadow.
"""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import Code, ForedeckError
from ..files import write_atomically
from ..folders import make_private
from ..paths import is_within, project_of
from ..workspace.git import Git

MAX_FILE = 10 * 1024 * 1024
MAX_FILES = 200_000
MAX_NEW_BYTES = 2 * 1024**3
LINK, PROGRAM, PLAIN = "120000", "100755", "100644"

_PACK_FROM = 500
_SETTINGS = (
    "core.fileMode=true",
    "core.symlinks=true",
    "core.autocrlf=false",
    "core.ignoreCase=false",
    "core.compression=1",
)
_SAFETY = ("core.hooksPath=/dev/null", "gc.auto=0", "core.sparseCheckout=false", "core.protectNTFS=false")
_AS_IS = "* -text -eol -filter -ident -working-tree-encoding\n"
"""Outranks the workspace's .gitattributes, so that bytes are kept as they are and no filter program runs."""


class Version(NamedTuple):
    mode: str
    blob: str


class Change(NamedTuple):
    """None is no file."""

    path: str
    old: Version | None
    new: Version | None


class Snapshot(NamedTuple):
    tree: str
    skipped: list[str]
    """Very large or unreadable files, and nested repositories."""


def folder_of(root: str, workspace: str) -> str:
    return os.path.join(root, hashlib.sha256(os.fsencode(workspace)).hexdigest()[:16])


class Shadow:
    def __init__(self, root: str, workspace: str, env: Mapping[str, str], own_folders: Iterable[str] = ()) -> None:
        self.workspace = workspace
        self.folder = folder_of(root, workspace)
        self._home = os.path.realpath(env.get("HOME", "/"))
        self._env = env
        self._own = [
            os.path.relpath(own, workspace) for own in map(os.path.realpath, own_folders) if is_within(own, workspace)
        ]
        # The work tree is the whole project, so that its .gitignore files hold in a workspace that is a part of it.
        project = project_of(workspace)
        self._top = workspace if is_within(self._home, project) else project
        settings = (word for setting in _SETTINGS + _SAFETY for word in ("-c", setting))
        self._options = (*settings, f"--git-dir={self.folder}")
        self._git = Git(workspace, env, (*self._options, f"--work-tree={self._top}"))
        self._objects = Git("/", env, self._options)
        self._tree: str | None = None

    def snapshot(self) -> Snapshot:
        if is_within(self._home, self.workspace):
            raise ForedeckError(Code.NO_CHECKPOINT, "A home folder is never snapshotted.")
        paths = [] if self._tree else self._prepare()
        with ThreadPoolExecutor(1) as beside:
            touched = beside.submit(self._git.names, "diff-files", "--name-only", "--relative", "-z")
            paths += self._git.names("ls-files", "--others", "--exclude-standard", "-z")
            gone, there, skipped = self._sort(touched.result() + paths)
        if gone:
            self._git("update-index", "--force-remove", "-z", "--stdin", input=_listed(gone))
        if there:  # Many files go into one pack, which is several times faster than a file for each.
            git = (
                Git(self.workspace, self._env, (*self._git.options, "-c", "core.bigFileThreshold=0"))
                if len(there) > _PACK_FROM
                else self._git
            )
            git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", input=_listed(there))
        if gone or there or not self._tree:
            self._tree = self._git.text("write-tree")
        return Snapshot(self._tree, skipped)

    def changes(self, before: str, after: str) -> list[Change]:
        if before == after:
            return []
        prefix = "" if self._top == self.workspace else os.path.relpath(self.workspace, self._top) + "/"
        found = changes_between(self._objects, before, after)
        return [change._replace(path=change.path.removeprefix(prefix)) for change in found]

    def read(self, versions: Iterable[Version | None]) -> dict[str, bytes]:
        """By blob."""
        try:
            return read_blobs(self._objects, (version.blob for version in versions if version))
        except KeyError:
            raise ForedeckError(Code.NO_CHECKPOINT, f"The checkpoints in {self.folder} are damaged.") from None

    def keep(self, files: list[str]) -> list[str]:
        """Store the contents of these files, and return their blobs."""
        listed = b"".join(os.fsencode(file) + b"\n" for file in files)
        return self._objects.text("hash-object", "-w", "--no-filters", "--stdin-paths", input=listed).split()

    def prune(self, blobs: set[str], trees: set[str]) -> None:
        """Drop every object but these and the latest snapshot's."""
        entries = [f"{PLAIN} blob {blob}\t{blob}\n" for blob in blobs] + [
            f"040000 tree {tree}\t{tree}\n" for tree in trees
        ]
        self._objects("update-ref", "refs/kept", self._objects.text("mktree", input="".join(entries).encode()))
        self._objects("repack", "-a", "-d", "-q", "--window=0", "--no-write-bitmap-index")
        self._objects("prune", "--expire=now")
        self._tree = None

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._tree = None

    def _prepare(self) -> list[str]:
        """The files that the project tracks in spite of its .gitignore. They count too."""
        info = Path(make_private(os.path.join(self.folder, "info")))
        if not os.path.exists(os.path.join(self.folder, "HEAD")):
            Git(self.folder, self._env)(
                "init", "--quiet", "--bare", "--template=", "--object-format=sha1", "--shared=0600"
            )
        write_atomically(str(info / "attributes"), _AS_IS.encode())
        Path(self.folder, "index.lock").unlink(missing_ok=True)  # The store has one owner, so its maker was killed.
        project = Git(self.workspace, self._env)
        with suppress(ForedeckError, OSError):
            if os.path.exists(os.path.join(self._top, ".git")):
                tracked = project.names("ls-files", "--cached", "--ignored", "--exclude-standard", "-z")
                with suppress(FileNotFoundError):
                    excluded = Path(self.workspace, project.text("rev-parse", "--git-path", "info/exclude"))
                    write_atomically(str(info / "exclude"), excluded.read_bytes())
                return tracked
        return []

    def _sort(self, paths: list[str]) -> tuple[list[str], list[str], list[str]]:
        """Those that are gone, those to store, and those to leave out."""
        if len(paths) > MAX_FILES:
            raise ForedeckError(Code.NO_CHECKPOINT, f"The workspace has over {MAX_FILES:,} files that are not ignored.")
        gone, there, skipped, size = list[str](), list[str](), list[str](), 0
        is_real: dict[str, bool] = {}
        for path in dict.fromkeys(paths):
            if any(is_within(path.rstrip("/"), own) for own in self._own):
                continue
            full = os.path.join(self.workspace, path)
            if (folder := os.path.dirname(full.rstrip("/"))) not in is_real:
                is_real[folder] = os.path.realpath(folder) == folder
            try:
                status = os.lstat(full) if is_real[folder] else None
            except (FileNotFoundError, NotADirectoryError):
                status = None
            except OSError:
                skipped.append(path)
                continue
            if path.endswith("/") or ".git" in path.casefold().split("/"):
                skipped.append(path)
            elif not (status and (stat.S_ISLNK(status.st_mode) or stat.S_ISREG(status.st_mode))):
                gone.append(path)
            elif stat.S_ISREG(status.st_mode) and (status.st_size > MAX_FILE or not os.access(full, os.R_OK)):
                skipped.append(path)
            else:
                there.append(path)
                size += status.st_size
        if size > MAX_NEW_BYTES:
            raise ForedeckError(Code.NO_CHECKPOINT, f"The workspace has over {MAX_NEW_BYTES >> 30} GiB of new files.")
        return gone, there, skipped


def changes_between(git: Git, before: str, after: str) -> list[Change]:
    fields = git.names("diff-tree", "-r", "-z", "--no-renames", before, after)
    found: list[Change] = []
    for heading, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, _ = heading[1:].split()
        sides = (Version(mode, blob) if int(mode) else None for mode, blob in ((old_mode, old), (new_mode, new)))
        found.append(Change(path, *sides))
    return found


def read_blobs(git: Git, wanted: Iterable[str]) -> dict[str, bytes]:
    """One that is missing is a KeyError."""
    blobs = list(dict.fromkeys(wanted))
    data, place, found = git("cat-file", "--batch", input="\n".join([*blobs, ""]).encode()), 0, dict[str, bytes]()
    for blob in blobs:
        start = data.index(b"\n", place) + 1
        if not (size := data[place:start].split()[-1]).isdigit():
            raise KeyError(blob)
        found[blob], place = data[start : start + int(size)], start + int(size) + 1
    return found


def _listed(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
