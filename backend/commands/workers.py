"""Running a board: its workers, their logs, its upkeep, and moving it."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..model.base import Model
from ..model.board import WORKER_ID
from ..model.sessions import Approve
from .base import Argument, Command, Done, Flag, GitRemoteFlag, Spec, VaultFlag

GROUPS = {"vault": "Move a board between a folder and a database."}

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = r"(\d+(?:\.\d+)?)(ms|[smhd])"
_DURATION = "a duration such as 5s or 5m"
_WORKER = "up to 100 letters, digits, dots, dashes and underscores"


def _seconds(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(f"(?:{_PART})+", typed := value.lower().replace(" ", "")):
        return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_PART, typed))
    return value


Duration = Annotated[float, BeforeValidator(_seconds), Field(ge=0.01, le=30 * 86400)]
"""In seconds."""


class WorkerOptions(Model):
    id: Annotated[str, Flag("The worker's name on the board.", value=_WORKER), Field(pattern=WORKER_ID)]
    exec: Annotated[str | None, Flag("A shell command that does each task. Its output is the result.")] = None
    agent: Annotated[str | None, Flag("The agent that does each task, on a branch of its own.", "agent")] = None
    capabilities: Annotated[list[str], Flag("The roles that it claims besides tasks with none, as a,b,c.")] = []
    poll: Annotated[Duration, Flag("How often to look, should a change go unnoticed.", value=_DURATION)] = 5
    lease: Annotated[Duration, Flag("How long a claim outlasts a silent worker.", value=_DURATION)] = 120
    workspace: Annotated[str | None, Flag("The folder to work in. By default the current one.", "path")] = None
    approve: Annotated[Approve | None, Flag("With --agent: what it may do unasked.")] = None
    model: Annotated[str | None, Flag("With --agent: its model.", "model")] = None
    remote: GitRemoteFlag = None
    vault: VaultFlag = None


class StartWorker(Command[Done], WorkerOptions):
    """Claim tasks and do them, until interrupted.

    --exec finds its task in $ACP_TASK_ID, $ACP_TASK_DESCRIPTION and $ACP_TASK_ROLE. --agent does it in an ordinary
    session, whose proposals go to the inbox. Ctrl+C gives the current task back to the queue.
    """

    spec = Spec(
        "worker",
        (
            "worker --id coder-1 --capabilities coder --agent claude",
            "worker --id echo --exec 'echo \"$ACP_TASK_DESCRIPTION\"'",
        ),
        writes=True,
        runs="terminal",
    )


class RunWorker(Command[Done], WorkerOptions):
    """What `worker` runs, in its own process."""

    spec = Spec("run-worker", (), writes=True, runs="caller", streams=True, hidden=True)


class UpkeepOptions(Model):
    recovery_interval: Annotated[Duration, Flag("The time between rounds.", value=_DURATION)] = 300
    vault: VaultFlag = None


class Serve(Command[Done], UpkeepOptions):
    """Look after a board, until interrupted.

    It takes tasks back from workers whose lease has expired, finishes or undoes changes that a killed process left
    half made, sets damaged files aside, and warns of silent workers. It is safe to kill at any point.
    """

    spec = Spec("serve", ("serve", "serve --recovery-interval 30s"), writes=True, runs="terminal")


class RunUpkeep(Command[Done], UpkeepOptions):
    """What `serve` runs, in its own process."""

    spec = Spec("run-upkeep", (), writes=True, runs="caller", streams=True, hidden=True)


class WorkerLog(Model):
    id: str = Field(description="The worker.")
    text: str


class ReadLog(Command[WorkerLog]):
    """Print the end of a worker's log: what it claimed, and what its command printed."""

    spec = Spec("logs", ("logs coder-1", "logs coder-1 --follow"), agents=True, runs="anywhere", streams=True)
    worker: Annotated[str, Argument("The worker's id.", "worker", value=_WORKER), Field(pattern=WORKER_ID)]
    lines: Annotated[int, Flag("How many of the last lines."), Field(ge=0, le=100_000)] = 100
    follow: Annotated[bool, Flag("Go on printing, until interrupted.")] = False
    vault: VaultFlag = None


class BoardCopied(Model):
    id: str = Field(description="The new board, without any password.")
    source: str
    tasks: int


class CopyBoard(Command[BoardCopied]):
    """Copy this board, with its trail, messages and logs, to an empty folder or database.

    The board itself is left as it is. Stop its workers first. A copy that was interrupted can be run again.
    """

    spec = Spec(
        "vault copy",
        ("vault copy postgresql://localhost/work", "vault copy ./vault --vault postgresql://localhost/work"),
        writes=True,
        runs="anywhere",
        streams=True,
        reports_progress=True,
    )
    target: Annotated[str, Argument("A folder, or a postgresql:// address.", "path"), Field(min_length=1)]
    vault: VaultFlag = None
