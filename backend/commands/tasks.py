"""Tasks on the board. These work with or without a daemon."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Model, Page
from ..model.board import BoardSnapshot, Card, Column, Description, Priority, Role
from ..model.events import TrailEvent
from .base import Argument, Command, Done, Flag, Paging, Spec, VaultFlag

GROUPS = {"task": "Queue work for workers, then review and merge it."}

TaskArgument = Annotated[str, Argument("The task's id.", "task")]
_ROLE = Flag("What a worker needs to claim it. By default any may.", value="one word")
_DESCRIPTION = Argument("What is to be done.", words=True, value="text of up to 100,000 characters")
_AFTER = Flag("A task that must first be done and, if it has a branch, merged. Repeat it for more.", "task")
_CHECK = Flag("A shell command that must pass before the task counts as done.")
_Check = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]


class CreateTask(Command[Card]):
    """Add a task to the board, and print its id.

    The highest priority is claimed first, then the oldest. A task that fails is tried three times in all.
    """

    spec = Spec(
        "task create",
        (
            "task create --role coder --priority high Refactor the login middleware",
            "task create --after 1 --check 'make test' Add tests for it",
        ),
        writes=True,
        agents=True,
        runs="anywhere",
    )
    description: Annotated[Description, _DESCRIPTION]
    role: Annotated[Role, _ROLE] = ""
    priority: Annotated[Priority, Flag("How soon it is claimed.")] = "normal"
    metadata: Annotated[dict[str, str], Flag("A JSON object of texts, kept with the task.")] = {}
    after: Annotated[list[str], _AFTER, Field(max_length=1000)] = []
    check: Annotated[_Check | None, _CHECK] = None
    vault: VaultFlag = None

    def for_agents(self) -> bool | Literal["ask"]:
        return "ask" if self.check else super().for_agents()


class ListTasks(Command[Page[Card]], Paging):
    """List tasks: the pending ones in the order of the queue, then the rest, the last changed first."""

    spec = Spec("task list", ("task list", "task list --status failed --json"), agents=True, runs="anywhere")
    status: Annotated[Column | None, Flag("Only these. `review` is done but unmerged, and `done` includes it.")] = None
    role: Annotated[str | None, Flag("Only those of this role.")] = None
    worker: Annotated[str | None, Flag("Only those that this worker has, or had last.", "worker")] = None
    agent: Annotated[str | None, Flag("The same as --worker.", "worker")] = None
    vault: VaultFlag = None


class ShowTask(Command[Card]):
    """Show a task in full, with its result and what it waits for."""

    spec = Spec("task show", ("task show 1", "task show 1 --json"), agents=True, runs="anywhere")
    id: TaskArgument
    vault: VaultFlag = None


class TaskStory(Model):
    id: str
    card: Card
    trail: list[TrailEvent] = Field(description="What has happened to it, as far as the end of the trail tells.")


class TraceTask(Command[TaskStory]):
    """Show a task in full, with its lines of the trail."""

    spec = Spec("trace-task", (), agents=True, runs="anywhere", hidden=True)
    id: TaskArgument
    vault: VaultFlag = None


class EditTask(Command[Card]):
    """Change a task that is pending or has failed.

    --after replaces its prerequisites, and an empty text takes a field away.
    """

    spec = Spec(
        "task edit", ("task edit 2 --priority critical", "task edit 2 --after ''"), writes=True, runs="anywhere"
    )
    id: TaskArgument
    description: Annotated[Description | None, Flag(_DESCRIPTION.help, value=_DESCRIPTION.value)] = None
    role: Annotated[Role | None, _ROLE] = None
    priority: Annotated[Priority | None, Flag("How soon it is claimed.")] = None
    after: Annotated[list[str], _AFTER, Field(max_length=1000)] = []
    check: Annotated[_Check | None, _CHECK] = None
    vault: VaultFlag = None


class RetryTask(Command[Card]):
    """Put a failed task back in the queue, with its counts of attempts at zero."""

    spec = Spec("task retry", ("task retry 1",), writes=True, runs="anywhere")
    id: TaskArgument
    vault: VaultFlag = None


class CancelTask(Command[Card]):
    """Fail a task as cancelled, and stop its worker's run. `task retry` brings it back."""

    spec = Spec("task cancel", ("task cancel 1 --reason 'No longer needed'",), writes=True, runs="anywhere")
    id: TaskArgument
    reason: Annotated[str | None, Flag("Why, for whoever reads the task later.")] = None
    vault: VaultFlag = None


class ShowBoard(Command[BoardSnapshot]):
    """Show the board's columns and its workers."""

    spec = Spec("board", ("board", "board --limit 50"), agents=True, runs="anywhere", short="board")
    limit: Annotated[int, Flag("The most tasks to show of each column."), Field(ge=1, le=1000)] = 8
    vault: VaultFlag = None


class WatchBoard(Command[Done]):
    """Send `board_shown`, then `board_changed` whenever what it showed has changed, until hung up on."""

    spec = Spec("watch-board", (), agents=True, runs="anywhere", streams=True, hidden=True)
    limit: Annotated[int, Flag("The most tasks to show of each column."), Field(ge=1, le=1000)] = 100
    vault: VaultFlag = None
