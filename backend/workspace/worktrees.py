"""A git worktree and a branch for one piece of work, and merging it back. These calls block."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from ..errors import Code, ForedeckError
from ..files import take_lock
from ..folders import Folders, make_private
from ..model.sessions import Worktree
from ..paths import shown
from .git import Git

_PATIENCE_SECONDS = 120


def root_in(folders: Folders) -> str:
    return os.path.join(folders.data, "worktrees")


def checkout_of(workspace: str, env: Mapping[str, str], field: str = "worktree") -> str:
    """The top of the repository that holds the workspace."""
    git = Git(workspace, env)
    if not (os.path.isdir(workspace) and git.succeeds("rev-parse", "--verify", "HEAD")):
        message = (
            f"A worktree needs a git repository with a commit; {workspace} is none. Run `git init` there, and commit."
        )
        raise ForedeckError(Code.VALIDATION, message, field=field)
    return os.path.realpath(git.text("rev-parse", "--show-toplevel"))


def current_branch(origin: str, env: Mapping[str, str], field: str = "worktree") -> str:
    if not (branch := Git(origin, env).text("branch", "--show-current")):
        message = "No branch is checked out, so there would be none to merge into."
        raise ForedeckError(Code.VALIDATION, message, field=field)
    return branch


def create(root: str, workspace: str, name: str, env: Mapping[str, str], carried: Iterable[str]) -> Worktree:
    """From the commit that the workspace has checked out. `carried` are patterns of ignored files to copy."""
    base = current_branch(origin := checkout_of(workspace, env), env)
    slug = "-".join([*re.findall(r"[a-z0-9]+", name.lower())[:6], os.urandom(3).hex()])
    folder = os.path.realpath(os.path.join(make_private(root), f"{os.path.basename(origin)}-{slug}"))
    add(worktree := Worktree(folder=folder, branch=f"foredeck/{slug}", origin=origin, base=base), "HEAD", env, carried)
    return worktree


def add(worktree: Worktree, start: str | None, env: Mapping[str, str], carried: Iterable[str]) -> None:
    """On a new branch from `start`, or else on the branch as it is. A failure leaves nothing that was not there."""
    git, folder = Git(worktree.origin, env), worktree.folder
    where = ("--no-track", "-b", worktree.branch, folder, start) if start else (folder, worktree.branch)
    try:
        with turn_at(worktree):
            git("worktree", "add", "--quiet", "--no-checkout", *where)
        Git(folder, env)("reset", "--quiet", "--hard")  # The slow part, which needs no lock.
        _carry(git, Git(folder, env), carried)
    except BaseException:
        remove(worktree, env, keep_branch=not start)
        raise


def is_checked_out(worktree: Worktree, env: Mapping[str, str]) -> bool:
    """One whose making was cut short has no index, and would seem to have had all its files deleted."""
    if not os.path.isfile(os.path.join(worktree.folder, ".git")):
        return False
    index = Git(worktree.folder, env).text("rev-parse", "--git-path", "index")
    return os.path.exists(os.path.join(worktree.folder, index))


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


def remove(worktree: Worktree, env: Mapping[str, str], *, keep_branch: bool = False) -> None:
    """With its branch, whatever they hold."""
    shutil.rmtree(worktree.folder, ignore_errors=True)
    if os.path.isdir(worktree.origin):
        with turn_at(worktree):
            git = Git(worktree.origin, env)
            git.attempt("worktree", "remove", "--force", worktree.folder)
            if not keep_branch:
                git.attempt("branch", "--delete", "--force", worktree.branch)


def require_on(git: Git, branch: str) -> None:
    if git.text("branch", "--show-current") != branch:
        raise ForedeckError(Code.MERGE_CONFLICT, f"{git.folder} is no longer on {branch}; switch back to it first.")


def is_merging(git: Git) -> bool:
    return git.succeeds("rev-parse", "--verify", "MERGE_HEAD") or bool(git("ls-files", "--unmerged"))


def require_at_rest(git: Git, branch: str) -> None:
    require_on(git, branch)
    if is_merging(git):
        raise ForedeckError(Code.MERGE_CONFLICT, f"A merge is under way in {git.folder}; finish it first.")


def commit_all(work: Git, message: str) -> None:
    """It also concludes a merge."""
    work("add", "--all")
    if not work.succeeds("diff", "--cached", "--quiet") or is_merging(work):
        work("commit", "--quiet", "--file=-", input=message.encode())


def conflicts(git: Git, ours: str, theirs: str) -> list[str]:
    """The files in which a merge would conflict. Nothing is touched."""
    tried = git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    return _text(tried.stdout).split("\0")[1:-1] if tried.returncode == 1 else []


def merge(worktree: Worktree, message: str, env: Mapping[str, str]) -> tuple[str, list[str]]:
    """The new commit of the base branch, and the files that changed in it."""
    if not os.path.isdir(worktree.folder):
        raise ForedeckError(Code.VALIDATION, f"The worktree of {worktree.branch} has been removed.", field="session")
    require_at_rest(Git(worktree.origin, env), worktree.base)
    require_at_rest(work := Git(worktree.folder, env), worktree.branch)
    commit_all(work, message)
    return merge_commit(worktree, worktree.branch, env)


def merge_commit(worktree: Worktree, commit: str, env: Mapping[str, str], *options: str) -> tuple[str, list[str]]:
    """Into the checkout, which is left as it was unless all goes well. The worktree's folder need not exist."""
    origin = Git(worktree.origin, env)
    with turn_at(worktree):
        require_at_rest(origin, worktree.base)
        before = origin.text("rev-parse", "HEAD")
        if files := conflicts(origin, "HEAD", commit):
            advice = f"Have the agent merge {worktree.base} into its branch, then try again."
            raise ForedeckError(Code.MERGE_CONFLICT, f"It conflicts in {', '.join(files)}. {advice}", files=files)
        done = origin.attempt(
            "merge", "--no-edit", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--commit", *options, commit
        )
        if done.returncode:
            origin.attempt("merge", "--abort")
            said = " ".join(_text(done.stderr or done.stdout).split())
            raise ForedeckError(Code.MERGE_CONFLICT, f"Nothing was merged. {said[:600]}")
        changed = _text(origin("diff", "--name-only", "--no-renames", "-z", before, "HEAD")).split("\0")[:-1]
        return origin.text("rev-parse", "HEAD"), changed


def _carry(origin: Git, work: Git, patterns: Iterable[str]) -> None:
    """Only files that both ignore: any other would be committed with the work."""
    for source in (found for pattern in patterns for found in Path(origin.folder).glob(pattern) if found.is_file()):
        name = os.path.relpath(source, origin.folder)
        if_ignored = ("ls-files", "--others", "--ignored", "--exclude-standard", "--", name)
        if origin(*if_ignored) and not os.path.lexists(target := os.path.join(work.folder, name)):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy(source, target)
            if not work(*if_ignored):
                os.unlink(target)


def turn_at(worktree: Worktree) -> BinaryIO:
    """git's own locks make the second of two such commands fail rather than wait."""
    path = os.path.join(os.path.dirname(worktree.folder), f".{os.path.basename(worktree.origin)}.lock")
    if not (lock := take_lock(path, _PATIENCE_SECONDS)):
        raise ForedeckError(Code.GIT_FAILED, f"Another git command has been at work on {worktree.origin} for too long.")
    return lock


def _text(output: bytes) -> str:
    return output.decode(errors="backslashreplace")
