"""Commands that read an agent's work on a task, send it back, and merge it."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model
from ..model.board import Card, Column
from ..model.changes import ChangedFile
from .base import Argument, Command, Flag, Spec, VaultFlag
from .tasks import TaskArgument


class TaskDiff(Model):
    id: str = Field(description="The task.")
    title: str
    column: Column
    branch: str | None = Field(description="None if the task has changed no files.")
    base: str | None = None
    version: str | None = Field(default=None, description="Names the work as it is now, for `task merge --seen`.")
    files: list[ChangedFile] = []
    conflicts: list[str] = Field(default=[], description="The files in which a merge would conflict now.")


class DiffTask(Command[TaskDiff]):
    """Show what an agent has changed for a task.

    It is all that `task merge` would bring in, with what is not committed yet. It works while the agent is at work,
    and after the merge.
    """

    spec = Spec("task diff", ("task diff 12", "task diff 12 --file auth.py --json"), agents=True, runs="anywhere")
    id: TaskArgument
    file: Annotated[list[str], Flag("Only this file or folder, from the repository's top. Repeat it for more.")] = []
    vault: VaultFlag = None


class ReviseTask(Command[Card]):
    """Send a task back to an agent, with your comments.

    The agent goes on from its work, with the latest of the base branch merged in, and resolves any conflict. In
    --comment, LINE is as `task diff` numbers it: -12 is a line that was removed, and 0 is the whole file.
    """

    spec = Spec(
        "task revise",
        ("task revise 12 'Add a test as well'", "task revise 12 --comment 'auth.py:42:Compare in constant time'"),
        writes=True,
        runs="anywhere",
    )
    id: TaskArgument
    text: Annotated[str, Argument("What to change.", words=True), Field(max_length=100_000)] = ""
    comment: Annotated[
        list[str], Flag("A remark on one line. Repeat it for more.", value="PATH:LINE:TEXT"), Field(max_length=500)
    ] = []
    vault: VaultFlag = None


class TaskMerged(Model):
    id: str = Field(description="The task.")
    branch: str
    into: str
    commit: str | None = Field(description="What the base now points at. None if the task was sent back instead.")
    files: list[str] = Field(description="Those that the merge changed, or else those that conflict.")
    remote: str | None = None
    pushed: bool = False
    left: list[str] = Field(default=[], description="What could not be tidied or pushed afterwards, and why.")


class MergeTask(Command[TaskMerged]):
    """Merge a task's branch into your checkout, and free the tasks that wait for it.

    On a conflict, or if your own uncommitted changes are in the way, the checkout is left as it was. Afterwards the
    task's worktree and branch are removed, unless they hold something that was not merged.
    """

    spec = Spec("task merge", ("task merge 12", "task merge 12 --send-back --push"), writes=True)
    id: TaskArgument
    send_back: Annotated[bool, Flag("On a conflict, send the task back to an agent to resolve it.")] = False
    push: Annotated[bool, Flag("Also push the base branch to its remote.")] = False
    seen: Annotated[str | None, Flag("Merge only if the work is still this `version` from `task diff`.")] = None
    vault: VaultFlag = None
