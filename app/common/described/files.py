from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.files import Browse, ListCode
from ....backend.model.base import Model, Page
from ....backend.model.files import CodeMatch, CodeMatches, Copied, Entry, FileText
from ....backend.model.safe_text import one_line, visible
from ....widgets.drawing.excerpts import excerpt_text, file_size
from ....widgets.drawing.layout import Cell, lines, table
from ..listings import which_page

_MOST_STYLED = 2000
"""Lines. Rich takes long over more spans than that."""


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, Browse | ListCode):
        page = cast("Page[Entry]", result)
        rows = table((), map(_entry, page.items)) if isinstance(command, Browse) else _names(page.items)
        return lines([rows or None, which_page(page)]) or Text("Nothing here.", "dim")
    match result:
        case Entry():
            return Text(f"Made {one_line(result.id)}/")
        case FileText(binary=True):
            return Text(f"{one_line(result.id)} is a binary file of {file_size(result.size)}.", "dim")
        case FileText():
            return _numbered(result)
        case CodeMatches():
            notes = (
                "" if result.items else "No matches.",
                "There may be more: narrow the search, or raise --limit." * result.more,
                f"Too large to search: {one_line(', '.join(result.too_large))}" * bool(result.too_large),
            )
            return lines([*map(_match, result.items), *(Text(note, "dim") for note in notes if note)])
        case Copied():
            return Text(f"Copied {file_size(result.size)} to {one_line(result.path)}")
        case _:
            return None


def _names(entries: list[Entry]) -> Text:
    return Text("\n".join(one_line(entry.id) + "/" * (entry.kind == "folder") for entry in entries))


def _entry(entry: Entry) -> list[Cell]:
    name = entry.id + "/" * (entry.kind == "folder")
    notes = filter(None, (entry.link and f"→ {entry.link}", "ignored" * entry.ignored))
    size = "" if entry.size is None else file_size(entry.size)
    return [(name, "bold" * (entry.kind == "folder")), (size, "dim"), (" · ".join(notes), "dim")]


def _numbered(file: FileText) -> Text:
    if not file.text:
        return Text("The file is empty." if file.line == 1 else f"The file has no line {file.line}.", "dim")
    rows, cut = visible(file.text).removesuffix("\n").split("\n"), set(file.cut_lines)
    digits = len(str(file.line + len(rows) - 1))
    text = Text("\n".join(f"{at:>{digits}}  {row}{'…' * (at in cut)}" for at, row in enumerate(rows, file.line)))
    if len(rows) <= _MOST_STYLED:
        text.highlight_regex(r"(?m)^ *\d+", "dim")
    return lines([text, Text(f"It goes on: add --line {file.next_line}", "dim") if file.next_line else None])


def _match(match: CodeMatch) -> Text:
    return Text.assemble(
        (one_line(match.path), "cyan"), (f":{match.line}: ", "dim"), excerpt_text(match, "bold yellow")
    )
