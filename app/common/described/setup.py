from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.setup import InitResult, RuntimeSetup, SetupResult, UninstallResult
from ....backend.model.base import Model
from ....backend.model.phrases import some
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import lines
from ..listings import laid_out
from .runtimes import RUNTIMES

_MOST_PATHS = 10


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case InitResult():
            made = [f"Made {one_line(path)}" for path in result.created_paths if path != result.vault]
            board = f"{'Made a' if result.vault in result.created_paths else 'There is already a'} board"
            return lines([*made, result.vault and f"{board}: {one_line(result.vault)}"])
        case SetupResult():
            notes = [note for runtime in result.runtimes for note in _taken_in(runtime)]
            notes += [Text(one_line(issue), "yellow") for issue in result.issues]
            steps = lines([Text("Next:", "bold"), *(f"  {step}" for step in result.next_steps)])
            return Text("\n\n").join(filter(None, (laid_out(RUNTIMES, result.runtimes, width), lines(notes), steps)))
        case UninstallResult():
            return _uninstalled(result)
        case _:
            return None


def _taken_in(runtime: RuntimeSetup) -> list[Text]:
    new = [done.id for done in runtime.imported if done.created]
    named = some(new, 5)
    faults = [f"skipped {item.name}. {item.reason}" for item in runtime.skipped] + runtime.issues * runtime.available
    return [
        *([Text(one_line(f"{runtime.id}: copied {named} into the library."))] if new else []),
        *(Text(one_line(f"{runtime.id}: {fault}"), "yellow") for fault in faults),
    ]


def _uninstalled(result: UninstallResult) -> Text:
    if not result.items:
        shown: list[Text | str] = ["Foredeck has stored nothing."]
    elif result.removed:
        shown = ["Removed:", *(f"  {item.id}" for item in result.items)]
    else:
        shown = ["--yes would stop the daemon and remove:"]
        for item in result.items:
            more = [f"and {len(item.paths) - _MOST_PATHS} more"] * (len(item.paths) > _MOST_PATHS)
            shown += [f"  {item.id}", *(Text(f"    {one_line(p)}", "dim") for p in item.paths[:_MOST_PATHS] + more)]
    for item in result.kept:
        shown += [Text(f"Kept: {one_line(item.id)}", "yellow"), f"  {one_line(item.reason)}"]
    return lines([*shown, f"To remove the program: {result.remove_program}"])
