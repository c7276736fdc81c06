from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.settings import Setting
from ....backend.model.base import Model, Page
from ....widgets.drawing.layout import Cell
from ..listings import Layout, laid_out, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            return paged(_SETTINGS, result, width)
        case Setting():
            return laid_out(_SETTINGS, [result], width)
        case _:
            return None


def _row(setting: Setting) -> Sequence[Cell]:
    value = f"{setting.value:g}" if isinstance(setting.value, float) else str(setting.value)
    return setting.id, (value, "dim" if setting.value == setting.default else "bold"), setting.description


_SETTINGS = Layout("", ("SETTING", "VALUE", "MEANING"), _row, ("MEANING",))
