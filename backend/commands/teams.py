"""Commands about teams: agent workers that run in the daemon, and their messages."""

from typing import Annotated

from pydantic import Field

from ..model.base import Page
from ..model.board import WORKER_ID, Description, Message
from ..model.crew import MOST_MEMBERS, Team, TeamWord
from ..model.sessions import Approve
from .base import AgentFlag, Argument, Command, Done, Flag, GitRemoteFlag, Paging, Spec, VaultFlag, WorkspaceFlag

GROUPS = {"team": "Run teams of agents on the board."}

WORKER_VARIABLE = "FOREDECK_WORKER"
"""Which worker an agent's tools speak for."""

_Name = Annotated[str, Argument("The team's name.", "team")]
_ApproveFlag = Annotated[Approve | None, Flag("What its agents may do unasked. By default your `approve` setting.")]


class CreateTeam(Command[Team]):
    """Save a team: agent workers, each with a role.

    A member takes the tasks of its role, and those that have none. The lead is the member with the role `lead`, or
    else the first.
    """

    spec = Spec(
        "team create",
        ("team create web --member lead=claude --member coder=codex --member coder=claude --wip 2",),
        writes=True,
    )
    name: Annotated[TeamWord, Argument("The team's name.", value="a word of letters, digits and . _ -")]
    member: Annotated[
        list[str],
        Flag("A role and its agent. Repeat it for more.", value="ROLE=AGENT"),
        Field(min_length=1, max_length=MOST_MEMBERS),
    ]
    wip: Annotated[int | None, Flag("The most tasks in progress at once."), Field(ge=1, le=MOST_MEMBERS)] = None
    approve: _ApproveFlag = None
    remote: GitRemoteFlag = None
    overwrite: Annotated[bool, Flag("Replace a team of that name.")] = False


class ListTeams(Command[Page[Team]], Paging):
    """List the teams, and the workers that were started by themselves."""

    spec = Spec("team list", ("team list",), agents=True, urgent=True)


class ShowTeam(Command[Team]):
    """Show a team's members, and what each is doing."""

    spec = Spec("team show", ("team show web",), agents=True, urgent=True)
    name: _Name


class StartTeam(Command[Team]):
    """Start a team's workers in the daemon, on this project's board.

    With a goal, the lead first splits it into tasks. A team that is running takes a further goal the same way.
    """

    spec = Spec("team start", ("team start web", "team start web 'Add password reset' --approve edits"), writes=True)
    name: _Name
    goal: Annotated[Description | None, Argument("What the team is to achieve.", words=True)] = None
    approve: Annotated[Approve | None, Flag("What its agents may do unasked, in place of the saved level.")] = None
    workspace: WorkspaceFlag = None
    vault: VaultFlag = None


class StartOneWorker(Command[Team]):
    """Start one agent worker in the daemon, without saving a team.

    It is listed and stopped as a team of one.
    """

    spec = Spec("team start-worker", ("team start-worker --agent claude --role coder --approve edits",), writes=True)
    agent: AgentFlag = None
    id: Annotated[str | None, Flag("The worker's id. By default the agent's name."), Field(pattern=WORKER_ID)] = None
    role: Annotated[list[str], Flag("Also take the tasks of this role. Repeat it for more.")] = []
    approve: _ApproveFlag = None
    model: Annotated[str | None, Flag("The model to use.", "model")] = None
    remote: GitRemoteFlag = None
    workspace: WorkspaceFlag = None
    vault: VaultFlag = None


class StopTeam(Command[Team]):
    """Stop a team, or a worker that was started by itself.

    Its turns are cancelled and its tasks go back to pending. Whoever takes one next goes on from the work so far.
    """

    spec = Spec("team stop", ("team stop web",), writes=True, urgent=True)
    name: _Name


class DeleteTeam(Command[Done]):
    """Delete a saved team. Its tasks and sessions stay."""

    spec = Spec("team delete", ("team delete web --yes",), writes=True)
    name: _Name
    yes: Annotated[bool, Flag("Confirm the deletion.")] = False


class SendMessage(Command[Done]):
    """Send a message to one of the board's workers, or to all of them.

    An agent gets it when it next reads its messages, or else with its next task.
    """

    spec = Spec(
        "team send",
        ("team send 'The API is frozen; do not change it'", "team send 'Use the new helper' --to web-coder"),
        writes=True,
        agents=True,
        runs="anywhere",
    )
    text: Annotated[str, Argument("The message.", words=True), Field(pattern=r"\S", max_length=10_000)]
    to: Annotated[str | None, Flag("A worker's id. By default everyone.", "worker")] = None
    vault: VaultFlag = None


class ListMessages(Command[Page[Message]]):
    """Read the board's messages. A worker's agent gets those that are for it."""

    spec = Spec("team messages", ("team messages", "team messages --since 120"), agents=True, runs="anywhere")
    since: Annotated[int, Flag("Only those after the message with this id."), Field(ge=0, le=2**53)] = 0
    limit: Annotated[int, Flag("The most to return, the latest."), Field(ge=1)] = 50
    vault: VaultFlag = None
