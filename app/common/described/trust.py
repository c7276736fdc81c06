from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.trust import WorkspaceTrust
from ....backend.model.base import Model
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import lines


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if not isinstance(result, WorkspaceTrust):
        return None
    if not result.files:
        return Text("Nothing here waits to be trusted.")
    return lines([powers(result), "Trusted." if result.trusted else "What needs them is refused until you add --yes."])


def powers(trust: WorkspaceTrust) -> Text:
    parts: list[Text | str] = [f"An agent in {one_line(trust.workspace)} would act on these without asking:"]
    for file in trust.files:
        parts += [Text(one_line(file.id), "bold"), *(f"  {one_line(line)}" for line in file.says)]
    return lines(parts)
