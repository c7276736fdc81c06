"""A task's branch in one clone, and its way to and from a git remote. These calls block.

Whoever can write to a board chooses the names in a task, so none reaches git before it has been checked here.
"""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import Code, ForedeckError
from ..folders import Folders, make_private
from ..model.sessions import Worktree
from ..workspace import worktrees
from ..workspace.git import Git

_PREFIX = "foredeck/task-"
_BRANCH = re.compile(_PREFIX + r"[a-z0-9-]{1,80}")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_NETWORK_SECONDS = 600


def branch_name(task_id: str, salt: str) -> str:
    """The same at each try, so that one finds what another left. `salt` tells the tasks of two boards apart."""
    words = "-".join(re.findall(r"[a-z0-9]+", task_id.lower()))[:60]
    return f"{_PREFIX}{words}-{_digest(task_id + salt)}"


def checked_branch(name: str) -> str:
    if not _BRANCH.fullmatch(name):
        raise _refusal("branch", name)
    return name


def checked_commit(name: str) -> str:
    if not _COMMIT.fullmatch(name):
        raise _refusal("commit", name)
    return name


def usual_remote(git: Git, base: str, preferred: str | None = None) -> str:
    """Always one that this clone has configured: another clone may know the same place by another name."""
    known = git.text("remote").split("\n")
    upstream = os.fsdecode(git("config", "--get", f"branch.{base}.remote", ok=(0, 1))).strip()
    for name in (preferred, upstream, "origin", known[0] if len(known) == 1 else None):
        if name and name in known and not name.startswith("-"):
            return name
    message = f"Branches travel through a git remote, and {git.folder} has none for {base}."
    raise ForedeckError(Code.VALIDATION, message, field="remote", suggested_command="git remote add origin URL")


@dataclass(frozen=True)
class TaskBranch:
    worktree: Worktree
    """Where it is checked out in this clone, if it is."""
    remote: str | None
    env: Mapping[str, str] = field(repr=False)

    @classmethod
    def find(
        cls, folders: Folders, workspace: str, env: Mapping[str, str], name: str, base: str, remote: str | None
    ) -> "TaskBranch":
        git = Git(worktrees.checkout_of(workspace, env, "workspace"), env)
        if base.startswith("-") or "\0" in base or not git.succeeds("check-ref-format", f"refs/heads/{base}"):
            raise _refusal("base branch", base)
        repository = os.path.realpath(os.path.join(git.folder, git.text("rev-parse", "--git-common-dir")))
        root = os.path.realpath(make_private(worktrees.root_in(folders)))
        folder = os.path.join(root, f"{os.path.basename(checked_branch(name))}-{_digest(repository)}")
        worktree = Worktree(folder=folder, branch=name, origin=git.folder, base=base)
        return cls(worktree, remote and usual_remote(git, base, remote), env)

    @property
    def name(self) -> str:
        return self.worktree.branch

    @property
    def base(self) -> str:
        return self.worktree.base

    @property
    def origin(self) -> Git:
        return Git(self.worktree.origin, self.env)

    @property
    def work(self) -> Git:
        """Without hooks: here they would run what the agent wrote, with no one having agreed to that."""
        return Git(self.worktree.folder, self.env, ("-c", "core.hooksPath=/dev/null"))

    def commit_of(self, revision: str) -> str | None:
        found = self.origin.attempt("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
        return found.stdout.decode().strip() or None

    def local(self, branch: str) -> str | None:
        return self.commit_of(f"refs/heads/{branch}")

    def fetched(self, branch: str) -> str | None:
        return self.commit_of(f"refs/remotes/{self.remote}/{branch}") if self.remote else None

    def contains(self, commit: str, other: str) -> bool:
        return self.origin.succeeds("merge-base", "--is-ancestor", other, commit)

    def fetch(self, *others: str) -> None:
        """The base, this branch and those others. As patterns, since a plain name that is not there is an error."""
        if not self.remote:
            return
        names = (self.base, self.name, *map(checked_branch, others))
        wanted = [f"+refs/heads/{name}*:refs/remotes/{self.remote}/{name}*" for name in names]
        alone = ("--no-tags", "--no-prune-tags", "--refmap=", "--no-write-fetch-head", "--no-recurse-submodules")
        with worktrees.turn_at(self.worktree):
            for tries_left in (2, 1, 0):
                try:
                    self.origin("fetch", "--quiet", "--prune", *alone, self.remote, *wanted, timeout=_NETWORK_SECONDS)
                    return
                except ForedeckError as error:  # A push, or the user's own fetch, may move the same ref meanwhile.
                    if not (tries_left and f"refs/remotes/{self.remote}/" in error.message):
                        raise

    def push(self, commit: str, branch: str, *options: str) -> None:
        """That branch alone, and never by force. With no commit it is deleted."""
        assert self.remote
        alone = ("--quiet", "--no-follow-tags", "--no-recurse-submodules")
        self.origin("push", *alone, *options, self.remote, f"{commit}:refs/heads/{branch}", timeout=_NETWORK_SECONDS)

    def tidy(self) -> list[str]:
        """Remove the worktree and the local branch, or else say what that would lose."""
        if not (lost := worktrees.unsaved_work(self.worktree, self.env)):
            worktrees.remove(self.worktree, self.env)
        return lost


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:6]


def _refusal(what: str, name: str) -> ForedeckError:
    return ForedeckError(Code.VALIDATION, f"The board gives {name[:80]!r} as a task's {what}, which it cannot be.")
