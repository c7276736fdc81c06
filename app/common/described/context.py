from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.context import ActiveContext
from ....backend.model.base import Model
from ....backend.model.context import Context
from ....widgets.drawing.layout import table


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case ActiveContext():
            return _context(result)
        case _:
            return None


def _context(active: ActiveContext) -> Text:
    def flat(values: Context) -> dict[str, str]:
        return values.model_dump(exclude={"selectors"}, exclude_none=True) | values.selectors

    saved, effective = flat(active.saved), flat(active.effective)
    rows = [("project", active.project, "")]
    for key in saved | effective:
        value = effective.get(key, "")
        note = "" if key not in saved else "saved" if saved[key] == value else f"in place of {saved[key]}"
        rows.append((key, value, note))
    return table((), [((key, "dim"), (value, "bold" * bool(note)), (note, "dim")) for key, value, note in rows])
