from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.model.base import Model


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    return None
