"""A git worktree and a branch for one piece of work, and merging it back. These calls block."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from ..errors import Code, ForedeckError
from ..files import take_lock
from ..folders import make_private
from ..model.sessions import Worktree
from ..paths import shown
from .git import Git

_PATIENCE_SECONDS = 120


def create(root: str, workspace: str, name: str, env: Mapping[str, str], carried: Iterable[str]) -> Worktree:
    """From the commit that the workspace has checked out. `carried` are patterns of ignored files to copy."""
    git = Git(workspace, env)
    if not git.succeeds("rev-parse", "--verify", "HEAD"):
        raise ForedeckError(
            Code.VALIDATION, f"A worktree needs a git repository with a commit; {workspace} is none.", field="worktree"
        )
    git = Git(origin := os.path.realpath(git.text("rev-parse", "--show-toplevel")), env)
    if not (base := git.text("branch", "--show-current")):
        raise ForedeckError(
            Code.VALIDATION, "No branch is checked out, so there would be none to merge into.", field="worktree"
        )
    slug = "-".join([*re.findall(r"[a-z0-9]+", name.lower())[:6], os.urandom(3).hex()])
    folder = os.path.realpath(os.path.join(make_private(root), f"{os.path.basename(origin)}-{slug}"))
    worktree = Worktree(folder=folder, branch=f"foredeck/{slug}", origin=origin, base=base)
    try:
        with _turn_at(worktree):
            git("worktree", "add", "--quiet", "--no-checkout", "-b", worktree.branch, folder, "HEAD")
        Git(folder, env)("reset", "--quiet", "--hard")  # The slow part, which needs no lock.
        _carry(git, folder, carried)
    except BaseException:
        remove(worktree, env)
        raise
    return worktree


def unsaved_work(worktree: Worktree, env: Mapping[str, str]) -> list[str]:
    """What removing it would lose, in a line for each thing."""
    origin, lost = Git(worktree.origin, env), list[str]()
    tips = [f"refs/heads/{worktree.branch}"]
    if os.path.isdir(worktree.folder):
        git = Git(worktree.folder, env)
        lost += [
            f"uncommitted: {shown(entry[3:])}"
            for entry in git.names("status", "--porcelain", "--no-renames", "--untracked-files=all", "-z")
        ]
        tips.append(git.text("rev-parse", "HEAD"))
    elsewhere = ("--not", f"--exclude={worktree.branch}", "--branches", "--remotes", "--tags")
    return lost + [
        f"unmerged: {line}"
        for line in origin.names("log", "-z", "--ignore-missing", "--format=%h %s", *tips, *elsewhere)
    ]


def remove(worktree: Worktree, env: Mapping[str, str]) -> None:
    """With its branch, whatever they hold."""
    shutil.rmtree(worktree.folder, ignore_errors=True)
    if os.path.isdir(worktree.origin):
        with _turn_at(worktree):
            git = Git(worktree.origin, env)
            git.attempt("worktree", "remove", "--force", worktree.folder)
            git.attempt("branch", "--delete", "--force", worktree.branch)


def merge(worktree: Worktree, message: str, env: Mapping[str, str]) -> tuple[str, list[str]]:
    """The new commit of the base branch, and the files that changed in it."""
    work, origin = Git(worktree.folder, env), Git(worktree.origin, env)
    for git, branch in ((origin, worktree.base), (work, worktree.branch)):
        if git.text("branch", "--show-current") != branch:
            raise ForedeckError(Code.MERGE_CONFLICT, f"{git.folder} is no longer on {branch}; switch back to it first.")
        if git.succeeds("rev-parse", "--verify", "MERGE_HEAD") or git("ls-files", "--unmerged"):
            raise ForedeckError(Code.MERGE_CONFLICT, f"A merge is under way in {git.folder}; finish it first.")
    work("add", "--all")
    if not work.succeeds("diff", "--cached", "--quiet"):
        work("commit", "--quiet", "--file=-", input=message.encode())
    with _turn_at(worktree):
        before = origin.text("rev-parse", "HEAD")
        tried = origin.attempt(
            "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "HEAD", worktree.branch
        )
        if tried.returncode == 1 and (files := _text(tried.stdout).split("\0")[1:-1]):
            advice = f"Have the agent merge {worktree.base} into its branch, then try again."
            raise ForedeckError(Code.MERGE_CONFLICT, f"It conflicts in {', '.join(files)}. {advice}", files=files)
        done = origin.attempt(
            "merge", "--no-edit", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--commit", worktree.branch
        )
        if done.returncode:
            origin.attempt("merge", "--abort")
            said = " ".join(_text(done.stderr or done.stdout).split())
            raise ForedeckError(Code.MERGE_CONFLICT, f"Nothing was merged. {said[:600]}")
        changed = _text(origin("diff", "--name-only", "--no-renames", "-z", before, "HEAD")).split("\0")[:-1]
        return origin.text("rev-parse", "HEAD"), changed


def _carry(origin: Git, folder: str, patterns: Iterable[str]) -> None:
    """Only ignored files: any other would be committed with the work."""
    for source in (found for pattern in patterns for found in Path(origin.folder).glob(pattern) if found.is_file()):
        name = os.path.relpath(source, origin.folder)
        is_ignored = origin("ls-files", "--others", "--ignored", "--exclude-standard", "--", name)
        if is_ignored and not os.path.lexists(target := os.path.join(folder, name)):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy(source, target)


def _turn_at(worktree: Worktree) -> BinaryIO:
    """git's own locks make the second of two such commands fail rather than wait."""
    path = os.path.join(os.path.dirname(worktree.folder), f".{os.path.basename(worktree.origin)}.lock")
    if not (lock := take_lock(path, _PATIENCE_SECONDS)):
        raise ForedeckError(Code.GIT_FAILED, f"Another git command has been at work on {worktree.origin} for too long.")
    return lock


def _text(output: bytes) -> str:
    return output.decode(errors="backslashreplace")
