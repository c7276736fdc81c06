"""Commands that send prompts and wait for their turns."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

from ..model.base import Model, Page
from ..model.boundaries import RunPreview
from ..model.proposals import Proposal
from ..model.sessions import AgentCommand, Approve, Session, TurnResult, Unanswered
from .base import (
    AgentFlag,
    Argument,
    Command,
    DownloadFlag,
    Flag,
    Paging,
    SessionFlag,
    Spec,
    TimeoutFlag,
    TrustFlag,
    WorkspaceFlag,
)
from .sessions import Starting

GROUPS = {
    "session queue": "Change prompts that wait for their turn.",
    "command": "See the agent's own slash commands.",
    "skill": "See the agent's own skills.",
    "passthrough": "Run the agent's own commands and skills.",
}

PromptText = Annotated[
    str, Argument("What to say to the agent; `-` reads it from stdin.", words=True), Field(min_length=1)
]
Attachments = Annotated[list[str], Flag("An image or a file to send along. Repeat it for more.", "path")]
QueuedTurn = Annotated[int, Argument("The queued prompt's number.")]


class Prompted(Model):
    """A prompt that was queued or steered, and not waited for."""

    session_id: str
    turn: int
    steered: bool = False


Sent = TurnResult | Prompted


if TYPE_CHECKING:  # As for CreateSession.
    Ran = TurnResult
else:
    Ran = TurnResult | RunPreview


class Run(Command[Ran], Starting):
    """Run one turn and print the agent's answer.

    It makes a new session unless --session names one, and stops that session's agent afterwards. What needs a
    person is rejected, and the exit code is then 3. The turn is cancelled if this command is killed.
    """

    spec = Spec(
        "run",
        ("run 'Why does the login test fail?' --agent claude", "run 'Fix it' --agent codex --approve edits --json"),
        writes=True,
        streams=True,
    )
    text: PromptText
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    session: Annotated[str | None, Flag("Run in this session instead of a new one.", "session")] = None
    approve: Annotated[Approve | None, Flag("What this turn may do unasked. By default, reads.")] = None
    unanswered: Annotated[Unanswered, Flag("What becomes of everything else.")] = "reject"
    model: Annotated[str | None, Flag("The model to use.", "model")] = None
    mode: Annotated[str | None, Flag("The agent's mode. By default the one in which it asks.", "mode")] = None
    attach: Attachments = []
    timeout: TimeoutFlag = None
    trust: TrustFlag = False
    yes: DownloadFlag = False

    @model_validator(mode="before")
    @classmethod
    def _preview_needs_no_text(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"text": "(preview)", **given} if given.get("preview") else given


class Prompting(Model):
    session: SessionFlag = None
    no_wait: Annotated[bool, Flag("Return as soon as the prompt is queued.")] = False
    timeout: TimeoutFlag = None


class PromptSession(Command[Sent], Prompting):
    """Send a prompt to a session and wait for the answer.

    A prompt that arrives during a turn waits in the session's queue. The turn goes on if this command is killed;
    Ctrl+C cancels it. A proposal that waits is printed on stderr, with the command that answers it.
    """

    spec = Spec(
        "session prompt",
        ("session prompt 'Add a test for that'", "session prompt 'What is wrong here?' --attach error.png --no-wait"),
        writes=True,
        streams=True,
    )
    text: PromptText
    attach: Attachments = []
    steer: Annotated[bool, Flag("Join the running turn instead of the queue, if the agent offers that.")] = False
    mentions: Annotated[bool, Flag("Also attach each workspace file that the text names as @PATH.")] = False


class Waited(Model):
    session: Session
    proposals: list[Proposal]
    last_turn: TurnResult | None


class WaitSession(Command[Waited]):
    """Wait until a session is idle, or has a proposal.

    Waiting for a proposal also ends when the session goes idle, since none can come then; `proposals` tells which.
    """

    spec = Spec(
        "session wait", ("session wait", "session wait --until proposal --timeout 60"), agents=True, streams=True
    )
    session: SessionFlag = None
    until: Annotated[Literal["idle", "proposal"], Flag("What to wait for.")] = "idle"
    timeout: TimeoutFlag = None


class CancelTurn(Command[Session]):
    """Cancel the running turn.

    Queued prompts then go on, unless --all is given. An agent that ignores the cancel is stopped after a few seconds.
    """

    spec = Spec(
        "session cancel-turn",
        ("session cancel-turn", "session cancel-turn --all"),
        writes=True,
        urgent=True,
        short="cancel",
    )
    session: SessionFlag = None
    turn: Annotated[int | None, Flag("Cancel this turn only, whether it is running or queued.")] = None
    all: Annotated[bool, Flag("Cancel the queued prompts too.")] = False


class EditQueued(Command[Session]):
    """Change the text of a queued prompt."""

    spec = Spec("session queue edit", ("session queue edit 4 'Run only the unit tests'",), writes=True)
    turn: QueuedTurn
    text: PromptText
    session: SessionFlag = None


class DropQueued(Command[Session]):
    """Take a prompt out of the queue."""

    spec = Spec("session queue drop", ("session queue drop 4",), writes=True)
    turn: QueuedTurn
    session: SessionFlag = None


class ListCommands(Command[Page[AgentCommand]], Paging):
    """List the slash commands that a session's agent offers."""

    spec = Spec("command list", ("command list",), agents=True)
    session: SessionFlag = None


class ListSkills(Command[Page[AgentCommand]], Paging):
    """List the skills that a session's agent offers.

    ACP has no word for a skill. These are the commands that the agent marks as skills, each in its own way.
    """

    spec = Spec("skill list", ("skill list",), agents=True)
    session: SessionFlag = None


class PassCommand(Command[Sent], Prompting):
    """Run one of the agent's own slash commands."""

    spec = Spec("passthrough command", ("passthrough command compact",), writes=True, streams=True)
    name: Annotated[str, Argument("The command's name.", "command")]
    input: Annotated[str, Argument("What follows the name.", words=True)] = ""


class PassSkill(Command[Sent], Prompting):
    """Run one of the agent's skills."""

    spec = Spec("passthrough skill", ("passthrough skill review 'the last commit'",), writes=True, streams=True)
    name: Annotated[str, Argument("The skill's name.", "skill")]
    input: Annotated[str, Argument("What follows the name.", words=True)] = ""
