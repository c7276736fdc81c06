"""`/diff`, in colour."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ...backend.model.changes import TurnChanges
from ...themes.palette import Palette
from ...widgets.drawing.diff import diff_lines
from ..common.described.changes import file_heading, turn_heading, uncovered


def changes_drawing(turns: Sequence[TurnChanges], palette: Palette, width: int) -> Iterator[Text]:
    for turn in turns:
        yield turn_heading(turn)
        for file in turn.files:
            yield file_heading(file)
            yield from diff_lines(file, width, palette)[1:] if file.patch else ()
        yield from filter(None, [uncovered(turn)])
