from typing import cast

from rich.filesize import decimal
from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.forwards import DeleteForward, Forward, ListForwards
from ....backend.model.base import Model, Page
from ....widgets.drawing.layout import Cell, lines, table
from ....widgets.drawing.wording import age


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match command, result:
        case ListForwards(), _:
            rows = [_forward(forward) for forward in cast("Page[Forward]", result).items]
            listed = table(("LOCAL", "REMOTE", "OPEN", "TOTAL", "FAILED", "SENT", "RECEIVED", "AGE"), rows, width)
            return listed if rows else Text("No forwards. Make one with `port-forward create`.", "dim")
        case DeleteForward(), Forward() as forward:
            return lines([f"Port {forward.local_port} is no longer forwarded."])
        case _, Forward() as forward:
            return lines([f"127.0.0.1:{forward.local_port} now leads to port {forward.remote_port}."])
        case _:
            return None


def _forward(forward: Forward) -> list[Cell]:
    numbers = forward.local_port, forward.remote_port, forward.open, forward.connections, forward.failed
    moved = decimal(forward.bytes_sent), decimal(forward.bytes_received)
    return [*map(str, numbers), *moved, (age(forward.created_at), "dim")]
