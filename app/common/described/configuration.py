from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.model.base import Change, Model
from ....widgets.drawing.layout import facts


def describe(command: AnyCommand, result: Model, width: int) -> Text:
    if isinstance(result, Change):
        before, after = (result.model_dump()[side] for side in ("before", "after"))
        changed = [(key, f"{before[key]} → {value}") for key, value in after.items() if value != before[key]]
        return facts(changed) if changed else Text("Nothing has changed.", "dim")
    return facts((key, str(value)) for key, value in result if key != "id" and value is not None)
