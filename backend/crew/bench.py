"""Getting a task's worktree ready for its agent, and saving what the agent did there. These calls block."""

import os
import re
from collections.abc import Iterable, Sequence

from ..errors import Code, ForedeckError
from ..model.crew import Prerequisite
from ..paths import shown
from ..workspace import worktrees
from ..workspace.diffs import read_file
from .branches import TaskBranch, checked_commit

_MARKER = re.compile(rb"^(<{7}|>{7})( |\r?$)", re.MULTILINE)


class Bench:
    def __init__(self, branch: TaskBranch, prerequisites: Sequence[Prerequisite], message: str) -> None:
        self.branch = branch
        self._prerequisites = prerequisites
        self._message = message
        self._foundation: list[str] = []
        """The commits that the work builds on. The base is the first."""
        self._is_behind = True

    @property
    def start(self) -> str:
        return self._foundation[0]

    def open(self, carried: Iterable[str]) -> bool:
        """Whether the worktree is new. It goes on from whatever an earlier try left, here or on the remote."""
        branch, worktree = self.branch, self.branch.worktree
        branch.fetch(*(earlier.branch for earlier in self._prerequisites))
        base = self._base()
        self._foundation = [base, *self._lacking(base)]
        if worktrees.is_checked_out(worktree, branch.env):
            return False
        worktrees.remove(worktree, branch.env, keep_branch=True)
        start = None if branch.local(branch.name) else branch.fetched(branch.name) or base
        worktrees.add(worktree, start, branch.env, carried)
        return True

    def catch_up(self) -> list[str]:
        """Merge in what the branch lacks. At a conflict it stops, and gives the files that the agent must mend."""
        branch, work = self.branch, self.branch.work
        self._is_behind = True
        if conflicted := self.unresolved():
            return conflicted
        self.commit()
        for commit in filter(None, (branch.fetched(branch.name), *self._foundation)):
            message = f"Merge {branch.base if commit == self.start else commit[:8]} into {branch.name}"
            done = work.attempt("merge", "--ff", "--no-squash", "--commit", "--no-edit", "-m", message, commit)
            if conflicted := done.returncode and self._unmerged():
                return [shown(name) for name in conflicted]
            if done.returncode:
                raise work.failure("merge", done)
        self._is_behind = False
        return []

    def conclude_merges(self) -> list[str]:
        """After a conflict, what was still to be merged follows, and may conflict in its turn."""
        return self.catch_up() if self._is_behind else []

    def unresolved(self) -> list[str]:
        """An agent that may only edit cannot tell git that a conflict is over, so the markers decide."""
        work = self.branch.work
        if not worktrees.is_merging(work):
            return []
        sides = (work.names("diff", "--name-only", "--no-renames", "-z", side) for side in ("HEAD", "MERGE_HEAD"))
        names = sorted({*self._unmerged(), *set(next(sides)).intersection(next(sides))})
        return [shown(name) for name in names if _MARKER.search(read_file(os.path.join(work.folder, name)) or b"")]

    def commit(self) -> None:
        worktrees.require_on(self.branch.work, self.branch.name)
        worktrees.commit_all(self.branch.work, self._message)

    def has_work(self) -> bool:
        work = self.branch.work
        return bool(work("status", "--porcelain", "--untracked-files=normal") or self._own_commits())

    def hand_over(self) -> str | None:
        """The commit that holds the work, if there is any. A worktree that has nothing of its own left is removed."""
        branch = self.branch
        self.commit()
        commit = branch.work.text("rev-parse", "HEAD") if self._own_commits() else None
        if commit and branch.remote:
            branch.push(commit, branch.name)
            branch.fetch()
            branch.tidy()
        elif not commit:
            worktrees.remove(branch.worktree, branch.env)
        return commit

    def put_aside(self) -> None:
        """For a try that did not end well. Half a merge cannot be committed, and stays in the worktree."""
        if not self.unresolved():
            self.hand_over()

    def _own_commits(self) -> bool:
        """A merge counts only if it has something that its parents do not."""
        listing = ("log", "--format=", "-c", "--name-only", "--no-show-signature")
        return bool(self.branch.work(*listing, "HEAD", "--not", *self._foundation, "--").strip())

    def _unmerged(self) -> list[str]:
        return self.branch.work.names("diff", "--name-only", "--diff-filter=U", "-z")

    def _base(self) -> str:
        """With a remote it is the remote's: to start from local commits would publish them along with the task."""
        branch = self.branch
        if not (commit := branch.fetched(branch.base) if branch.remote else branch.local(branch.base)):
            where = branch.remote or branch.worktree.origin
            advice = {"suggested_command": f"git push {branch.remote} {branch.base}"} if branch.remote else {}
            raise ForedeckError(Code.GIT_FAILED, f"{where} has no branch {branch.base} to start from.", **advice)
        return commit

    def _lacking(self, base: str) -> Iterable[str]:
        """The prerequisites' work that was merged into a base which is not this one, or has not been pushed yet."""
        for earlier in self._prerequisites:
            if not self.branch.commit_of(checked_commit(earlier.commit)):
                message = f"The work of task {earlier.id} ({earlier.commit[:8]}) has not reached this clone."
                raise ForedeckError(Code.GIT_FAILED, message)
            if "+" in self.branch.origin.text("cherry", base, earlier.commit):  # A rebased copy counts.
                yield earlier.commit
