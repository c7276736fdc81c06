"""Undo and redo from the Changes tab."""

from rich.text import Text

from ...backend.commands.changes import Redo, Undo
from ...backend.errors import Code, ForedeckError
from ...backend.model.safe_text import one_line
from ...widgets.drawing.layout import lines
from ...widgets.drawing.wording import plural
from .desk import Desk


async def revert(desk: Desk, request: Undo | Redo) -> None:
    try:
        done = await desk.call(request)
    except ForedeckError as error:
        if error.code != Code.UNDO_CONFLICT:
            raise
        await desk.dialogs.read("Conflict: nothing was changed", _conflicts(desk, error))
        return
    what = done.files[0].path if len(done.files) == 1 else plural(len(done.files), "file")
    if isinstance(request, Redo):
        desk.window.notify(f"Restored turn {done.turn}'s changes to {what}.")
    else:
        part = "".join(f"hunk {hunk} of " for hunk in request.hunk)
        desk.window.notify(f"Reverted {part}{what}. {desk.keymap.name('changes.redo')} takes that back.")


def _conflicts(desk: Desk, error: ForedeckError) -> Text:
    bad = desk.window.palette.style("bad")
    each = [
        Text.assemble(("✗ ", bad), (one_line(conflict["path"]), "bold"), f": {one_line(conflict['reason'])}")
        for conflict in error.details["conflicts"]
    ]
    return lines([*each, "", "Later work would be lost. Revert that first, or take other files and hunks one by one."])
