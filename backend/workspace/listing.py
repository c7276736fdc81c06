"""A workspace's files as git sees them, whether or not it is a repository."""

import os
import stat
import subprocess
import tempfile
from collections.abc import Generator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..errors import ForedeckError
from ..model.files import Entry
from ..paths import shown
from .confine import confined
from .git import Git

_LIST_SECONDS = 10
_PATTERNS = "--no-literal-pathspecs"


@contextmanager
def git_in(workspace: str, folder: str, env: Mapping[str, str]) -> Generator[Git]:
    """Git in a folder of the workspace. Its pathspecs are patterns unless they say otherwise."""
    git = Git(folder, env, (_PATTERNS,))
    # A repository that ignores the whole workspace, as one for a home folder may, says nothing about it.
    ignores_workspace = replace(git, folder=workspace).attempt("check-ignore", "--quiet", ".").returncode == 0
    if not ignores_workspace and git.attempt("rev-parse", "--is-inside-work-tree").stdout == b"true\n":
        yield git
        return
    with (
        tempfile.TemporaryDirectory() as empty
    ):  # An empty repository elsewhere lets git apply .gitignore all the same.
        Git(empty, env)("init", "--quiet", "--bare", "--template=")
        yield replace(git, options=(_PATTERNS, f"--git-dir={empty}", f"--work-tree={workspace}"))


def kept_files(workspace: str, folder: str, env: Mapping[str, str]) -> list[str]:
    """Relative to the folder. Of a tree that takes too long to list, as many as there was time for."""
    with git_in(workspace, folder, env) as git:
        return files_of(git)


def files_of(git: Git, pathspec: str = ".") -> list[str]:
    try:
        args = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", pathspec)
        done = git.attempt(*args, timeout=_LIST_SECONDS)
    except subprocess.TimeoutExpired as slow:
        listed = slow.stdout or b""
    else:
        if done.returncode:
            raise git.failure("ls-files", done)
        listed = done.stdout
    return list(dict.fromkeys(os.fsdecode(listed).split("\0")[:-1]))  # A file in conflict is listed for each side.


def entries(workspace: str, folder: str, env: Mapping[str, str]) -> list[Entry]:
    """Folders first."""
    names = os.listdir(folder)
    with git_in(workspace, folder, env) as git:
        asked = b"".join(b"./" + os.fsencode(name) + b"\0" for name in names)
        ignored = {"./.git", *os.fsdecode(git("check-ignore", "-z", "--stdin", input=asked, ok=(0, 1))).split("\0")}
    found = (entry(workspace, os.path.join(folder, name), ignored=f"./{name}" in ignored) for name in names)
    return sorted(found, key=lambda found: (found.kind != "folder", found.id.casefold(), found.id))


def entry(workspace: str, path: str, *, ignored: bool = False) -> Entry:
    kind, size, link = "other", None, None
    with suppress(OSError, ForedeckError):
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            link = shown(os.readlink(path))
            status = os.stat(confined(workspace, path))
        if stat.S_ISREG(status.st_mode):
            kind, size = "file", status.st_size
        elif stat.S_ISDIR(status.st_mode):
            kind = "folder"
    return Entry(id=relative(workspace, path), kind=kind, size=size, link=link, ignored=ignored)


def relative(workspace: str, path: str) -> str:
    return shown(path.removeprefix(workspace).lstrip("/") or ".")
