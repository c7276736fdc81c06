from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.task_review import TaskDiff, TaskMerged
from ....backend.model.base import Model
from ....backend.model.board import Card
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import lines
from ....widgets.drawing.wording import plural
from .changes import file_lines


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case TaskDiff():
            return _diff(result)
        case Card():
            return lines([f"Task {result.id} is pending again. The next agent to take it goes on from its work."])
        case TaskMerged(commit=None):
            return lines([f"Task {result.id} went back to an agent, to resolve {', '.join(result.files)}."])
        case TaskMerged():
            return _merged(result)
        case _:
            return None


def _diff(diff: TaskDiff) -> Text:
    heading = Text.assemble((f"Task {one_line(diff.id)}", "bold"), (f" · {one_line(diff.title)}", "dim"))
    nothing = "Its work has not reached this clone yet." if diff.branch and not diff.version else "No changes."
    if diff.column in ("pending", "doing"):
        nothing = "No changes yet: " + ("no worker has taken it." if diff.column == "pending" else "it is being done.")
    files = [line for file in diff.files for line in file_lines(file)] or [Text(nothing, "dim")]
    conflicts = one_line(f"It conflicts with {diff.base} in {', '.join(diff.conflicts)}.")
    return lines([heading, *files, Text(conflicts, "yellow") if diff.conflicts else None])


def _merged(merged: TaskMerged) -> Text:
    did = f"Merged task {merged.id} into {merged.into} as {(merged.commit or '')[:8]}"
    unpushed = f"{merged.into} was not pushed. When you are ready: git push {merged.remote} {merged.into}"
    return lines(
        [
            f"{did}: {plural(len(merged.files), 'file')}." if merged.files else f"{merged.into} already had its work.",
            merged.remote and (f"Pushed {merged.into} to {merged.remote}." if merged.pushed else unpushed),
            *(Text(one_line(note), "yellow") for note in merged.left),
        ]
    )
