"""Reading a task's work and merging it, from any clone. These calls block."""

import os
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import replace

from ..checkpoints.history import changed_file
from ..checkpoints.restore import File
from ..checkpoints.shadow import MAX_FILE, Change, changes_between, read_blobs
from ..errors import Code, ForedeckError
from ..model.changes import ChangedFile
from ..paths import is_within, shown
from ..workspace import worktrees
from .branches import TaskBranch, checked_commit

_MOST_DIFFS = 500
_MOST_BYTES = 64 * 1024 * 1024
_SUBMODULE = "160000"


class Review:
    def __init__(self, branch: TaskBranch, task_id: str) -> None:
        self.branch = branch
        self._task_id = task_id
        self._git = branch.origin

    def exists(self) -> bool:
        return bool(self.branch.local(self.branch.name) or self.branch.fetched(self.branch.name))

    def tip(self) -> tuple[str, bool]:
        """The branch's last commit, and whether the worktree here is on it. Of two that differ, the remote's counts."""
        branch = self.branch
        local, fetched = branch.local(branch.name), branch.fetched(branch.name)
        if local and (not fetched or branch.contains(local, fetched)):
            return local, worktrees.is_checked_out(branch.worktree, branch.env)
        if fetched:
            return fetched, False
        advice = "" if branch.remote else " Review it in its worker's clone, or start workers with --git-remote."
        where = branch.worktree.origin + (f" or on {branch.remote}" if branch.remote else "")
        message = f"The branch of task {self._task_id}, {branch.name}, is not in {where}.{advice}"
        raise ForedeckError(Code.GIT_FAILED, message, branch=branch.name)

    def unmerged(self) -> tuple[str, str]:
        """The trees before and after the work, with what is not committed yet."""
        tip, is_here = self.tip()
        return self.fork(tip), self._worktree_as_tree() if is_here else self._git.text("rev-parse", f"{tip}^{{tree}}")

    def merged(self, start: str, commit: str) -> tuple[str, str]:
        if not all(self.branch.commit_of(checked_commit(known)) for known in (start, commit)):
            message = f"Task {self._task_id} was merged in another clone, and that has not reached this one."
            raise ForedeckError(Code.GIT_FAILED, message, suggested_command="git pull")
        return self.fork(commit, start), self._git.text("rev-parse", f"{commit}^{{tree}}")

    def fork(self, tip: str, *bases: str) -> str:
        """What the branch shares with its base. It comes from git, not the board, so no change can be hidden."""
        branch = self.branch
        if not (bases := bases or tuple(filter(None, (branch.local(branch.base), branch.fetched(branch.base))))):
            raise ForedeckError(Code.GIT_FAILED, f"{branch.worktree.origin} has no branch {branch.base}.")
        if not (shared := self._git("merge-base", "--all", tip, *bases, ok=(0, 1)).decode().split()):
            raise ForedeckError(Code.GIT_FAILED, f"{branch.name} has no history in common with {branch.base}.")
        if len(shared) == 2 and (both := self._git.attempt("merge-tree", "--write-tree", *shared)).returncode == 0:
            return both.stdout.decode().strip()  # It has the base and a prerequisite that were joined elsewhere.
        return shared[0]

    def changes(self, before: str, after: str, paths: Collection[str] = ()) -> list[Change]:
        found = changes_between(self._git, before, after)
        return [c for c in found if not paths or any(p == "." or is_within(shown(c.path), p) for p in paths)]

    def contents(self, changes: list[Change]) -> dict[str, bytes]:
        """By blob. Those that are too large to show, or too many, are left out."""
        sides = [side for change in changes[:_MOST_DIFFS] for side in change[1:] if side]
        found = {side.blob: f"Subproject commit {side.blob}\n".encode() for side in sides if side.mode == _SUBMODULE}
        listed = "".join(f"{side.blob}\n" for side in sides if side.mode != _SUBMODULE).encode()
        wanted, room = list[str](), _MOST_BYTES
        for line in self._git.text("cat-file", "--batch-check", input=listed).splitlines():
            blob, *_, size = line.split()
            if size.isdigit() and int(size) <= min(MAX_FILE, room):
                wanted.append(blob)
                room -= int(size)
        return found | read_blobs(self._git, wanted)

    def files(self, changes: list[Change]) -> list[ChangedFile]:
        contents = self.contents(changes)

        def file(change: Change) -> ChangedFile:
            is_whole = all(side.blob in contents for side in change[1:] if side)
            sides = (side and File(side.mode, contents[side.blob] if is_whole else b"") for side in change[1:])
            found = changed_file(change.path, *sides)
            return found if is_whole else found.model_copy(update={"is_cut": True})

        return [file(change) for change in changes]

    def conflicts(self) -> list[str]:
        branch = self.branch
        base = branch.local(branch.base) or branch.fetched(branch.base)
        return worktrees.conflicts(self._git, base, self.tip()[0]) if base else []

    def is_base_unpushed(self) -> bool:
        """Whether the base here has commits that a worker, which starts from the remote's, cannot see."""
        branch = self.branch
        local, fetched = branch.local(branch.base), branch.fetched(branch.base)
        return bool(branch.remote and local and not (fetched and branch.contains(fetched, local)))

    def final_commit(self, message: str) -> str:
        """What a person has added in the worktree since is committed first."""
        branch = self.branch
        worktrees.require_at_rest(self._git, branch.base)
        if self.tip()[1]:
            worktrees.require_at_rest(branch.work, branch.name)
            worktrees.commit_all(branch.work, message)
        commit = self.tip()[0]
        if branch.remote and commit != branch.fetched(branch.name):
            branch.push(commit, branch.name)  # Tasks that wait for this one fetch it from there.
        return commit

    def publish(self) -> None:
        """Push the base. Only then is the branch on the remote no longer the one copy that others can reach."""
        branch = self.branch
        base, theirs = branch.local(branch.base), branch.fetched(branch.name)
        assert base
        branch.push(base, branch.base)
        if theirs and branch.contains(base, theirs):
            branch.push("", branch.name, f"--force-with-lease=refs/heads/{branch.name}:{theirs}")

    def _worktree_as_tree(self) -> str:
        """Through a copy of its index: the agent may be at work there."""
        work = self.branch.work
        with tempfile.TemporaryDirectory(prefix="foredeck-") as scratch:
            index = os.path.join(work.folder, work.text("rev-parse", "--git-path", "index"))
            aside = replace(work, index=shutil.copy2(index, scratch))
            aside("add", "--all")
            return aside.text("write-tree")
