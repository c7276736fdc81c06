from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.watch import Followed
from ....backend.model.base import Model
from ....backend.model.views import StateSnapshot
from ....widgets.drawing.layout import lines
from ..listings import laid_out
from .proposals import PROPOSALS
from .sessions import SESSIONS


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case StateSnapshot():
            waiting = ["", laid_out(PROPOSALS, result.proposals, width)] if result.proposals else []
            return lines(
                [laid_out(SESSIONS, result.sessions, width), *waiting, "", Text(f"As of event {result.seq}.", "dim")]
            )
        case Followed():
            return Text()
        case _:
            return None
