from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.changes import ListChanges, Merged
from ....backend.model.base import Model, Page
from ....backend.model.changes import ChangedFile, Reverted, TurnChanges
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import lines
from ....widgets.drawing.plain import diff_counts, diff_text
from ....widgets.drawing.wording import plural


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, ListChanges) and isinstance(result, Page):
        turns: list[TurnChanges] = result.items  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
        return lines(line for turn in turns for line in ("", *_turn(turn)))[1:] or Text("No changes.", "dim")
    match result:
        case Reverted(done=False):
            return lines([result.summary, *(line for file in result.files for line in file_lines(file))])
        case Reverted():
            did, back = ("Undid", " `session redo` takes that back.") if result.action == "undo" else ("Redid", "")
            return lines([f"{did} turn {result.turn}.{back}", *map(file_heading, result.files)])
        case Merged(files=[]):
            return lines([f"{result.into} already has all of {result.branch}."])
        case Merged():
            return lines([f"Merged into {result.into} as {result.commit[:8]}: {plural(len(result.files), 'file')}."])
        case _:
            return None


def file_heading(file: ChangedFile) -> Text:
    notes = (
        file.status if file.status != "modified" else None,
        file.note,
        None if file.named else "named by no tool call",
        file.shared_with and f"shared with session {file.shared_with}",
        f"hunk {', '.join(map(str, file.undone_hunks))} undone" if file.undone_hunks else None,
        "too long to show whole" if file.is_cut else None,
    )
    counts = diff_counts([file] if file.patch else [])
    return Text.assemble((one_line(file.path), "bold"), counts, ("".join(f" · {n}" for n in notes if n), "dim"))


def turn_heading(turn: TurnChanges) -> Text:
    return Text.assemble((f"Turn {turn.id}", "bold"), (f" · {one_line(turn.prompt)}", "dim"))


def uncovered(turn: TurnChanges) -> Text | None:
    return Text(f"Not covered: {one_line(', '.join(turn.not_covered))}", "dim") if turn.not_covered else None


def _turn(turn: TurnChanges) -> list[Text | None]:
    return [turn_heading(turn), *(line for file in turn.files for line in file_lines(file)), uncovered(turn)]


def file_lines(file: ChangedFile) -> list[Text]:
    return [file_heading(file), *(diff_text(file).split("\n")[1:] if file.patch else [])]
