from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.workers import BoardCopied, WorkerLog
from ....backend.model.base import Model
from ....backend.model.board import Worker
from ....backend.model.safe_text import output_text
from ....widgets.drawing.board_wording import worker_badge
from ....widgets.drawing.layout import Cell, badge, lines
from ....widgets.drawing.wording import age, plural
from ..listings import Layout, laid_out


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case WorkerLog():
            return Text(output_text(result.text))
        case BoardCopied():
            advice = "Name it with --vault or $VAULT_PATH to use it."
            return lines([f"Copied {plural(result.tasks, 'task')} to {result.id}.", advice])
        case _:
            return None


def workers_table(workers: Sequence[Worker], width: int) -> Text:
    return laid_out(_WORKERS, workers, width)


def _row(worker: Worker) -> Sequence[Cell]:
    seen = age(worker.heartbeat_at) if worker.heartbeat_at else ""
    facts = (worker.task or "", ", ".join(worker.capabilities), worker.agent or "", worker.team or "")
    return worker.id, badge(worker_badge(worker)), *facts, (seen, "dim"), (worker.host, "dim")


_WORKERS = Layout(
    "No workers. Start one with `foredeck worker`.",
    ("WORKER", "STATE", "TASK", "ROLES", "AGENT", "TEAM", "SEEN", "HOST"),
    _row,
    spare=("HOST", "TEAM", "SEEN", "AGENT", "ROLES"),
)
