from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.turns import Prompted, Waited
from ....backend.model.base import Model, Page
from ....backend.model.sessions import AgentCommand, Session, TurnResult
from ....widgets.drawing.layout import Cell, badge, lines
from ....widgets.drawing.wording import session_badge
from ..listings import Layout, paged
from .proposals import proposal_lines
from .sessions import session_facts


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            return paged(_COMMANDS, result, width)
        case TurnResult():
            return lines([result.text])
        case Prompted():
            return lines(
                [f"{'Joined' if result.steered else 'Queued as'} turn {result.turn} of session {result.session_id}."]
            )
        case Waited():
            state = Text.assemble(badge(session_badge(result.session)))
            return lines([state, *map(proposal_lines, result.proposals), result.last_turn and result.last_turn.text])
        case Session():
            return session_facts(result)
        case _:
            return None


def _row(command: AgentCommand) -> Sequence[Cell]:
    return command.id, (command.hint or "", "dim"), command.description


_COMMANDS = Layout("The agent offers none.", ("NAME", "INPUT", "ABOUT"), _row, ("INPUT",))
