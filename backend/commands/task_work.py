"""What an agent worker asks of the daemon. No one types these."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model
from ..model.crew import Assignment, Post
from .base import AgentFlag, Command, Flag, GitRemoteFlag, Spec, WorkspaceFlag


class TakePost(Command[Post]):
    """Make sure, before any task is claimed, that an agent could do tasks in a workspace."""

    spec = Spec("task take-post", ("task take-post --agent claude",), hidden=True)
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    remote: GitRemoteFlag = None
    shared: Annotated[bool, Flag("Other machines use the board, so there must be a remote.")] = False


class Finished(Model):
    text: str
    start: str = Field(description="The commit of the base that the work builds on.")
    commit: str | None = Field(description="None if the task changed nothing.")


class WorkOnTask(Command[Finished]):
    """Have an agent do a task in the task's worktree, and commit the work.

    The stream has the session, and then progress. If the caller goes away, the turn is cancelled and what has been
    done is kept.
    """

    spec = Spec("task work", (), writes=True, streams=True, hidden=True)
    assignment: Annotated[Assignment, Flag("The task, and the agent that is to do it.")]
    address: Annotated[str, Flag("The board, for the agent's tools.", secret=True)]
