from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.lifetime import DaemonStatus
from ....backend.model.base import Model
from ....widgets.drawing.layout import facts
from ....widgets.drawing.wording import age


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case DaemonStatus():
            return _daemon(result)
        case _:
            return None


def _daemon(status: DaemonStatus) -> Text:
    if not (status.running and status.started_at):
        return Text("The daemon is not running. It starts when a command needs it.")
    return facts(
        [
            ("daemon", (f"● running for {age(status.started_at)}, pid {status.pid}", "green")),
            ("build", f"{status.build}" + " (outdated: run `foredeck daemon restart --when-idle`)" * status.outdated),
            ("agents", str(status.agents)),
            ("busy", ", ".join(status.busy)),
            ("socket", status.socket),
            ("tcp", status.tcp),
            ("token", status.token_file),
            ("log", status.log),
        ]
    )
