from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.front_ends import DemoWorkspace
from ....backend.model.base import Model
from ....widgets.drawing.layout import lines


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case DemoWorkspace():
            return lines([result.workspace])
        case _:
            return None
