"""Aligned text. Everything that comes in as a string is shown literally."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from ...backend.model.safe_text import one_line, visible
from .wording import Badge

TONES = {"attention": "yellow", "bad": "red", "busy": "cyan", "good": "green", "quiet": "dim"}
_GAP = "  "
_NARROWEST = 12

Cell = str | tuple[str, str]
"""A text, or a text and its style."""


def badge(shown: Badge) -> tuple[str, str]:
    return f"{shown.mark} {shown.word}", TONES[shown.tone]


def lines(parts: Iterable[Text | str | None]) -> Text:
    return Text("\n").join(Text(visible(part)) if isinstance(part, str) else part for part in parts if part is not None)


def table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], width: int = 0) -> Text:
    """Columns that are empty are left out. With a `width`, the widest columns are cut to fit it."""
    body = [
        [(one_line(cell), "") if isinstance(cell, str) else (one_line(cell[0]), cell[1]) for cell in row]
        for row in rows
    ]
    used = [place for place in range(len(body[0]) if body else 0) if any(row[place][0] for row in body)]
    grid = [[row[place] for place in used] for row in ([[(h, "bold") for h in headings]] if headings else []) + body]
    widths = [max(cell_len(row[place][0]) for row in grid) for place in range(len(used))]
    while width and widths and sum(widths) + len(_GAP) * (len(widths) - 1) > width and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1
    text = Text()
    for row in grid:
        last = max((place for place, (cell, _) in enumerate(row) if cell), default=0)
        for place, ((cell, style), room) in enumerate(zip(row[: last + 1], widths, strict=False)):
            shown = cell if cell_len(cell) <= room else set_cell_size(cell, room - 1) + "…"
            text.append(shown, style or None)
            text.append(" " * (room - cell_len(shown)) + _GAP if place < last else "\n")
    text.right_crop(1)
    return text


def facts(pairs: Iterable[tuple[str, Cell | None]]) -> Text:
    """A label and a value on each line. A value that is missing takes its line with it."""
    return table((), [((label, "dim"), value) for label, value in pairs if value])
