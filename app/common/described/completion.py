from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.completion import Candidate
from ....backend.model.base import Model, Page
from ....widgets.drawing.layout import Cell
from ..listings import Layout, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            return paged(_CANDIDATES, result, width)
        case _:
            return None


def _row(candidate: Candidate) -> Sequence[Cell]:
    return candidate.id, (candidate.help, "dim")


_CANDIDATES = Layout("", ("VALUE", "ABOUT"), _row)
