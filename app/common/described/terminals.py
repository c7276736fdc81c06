from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.terminals import (
    CloseTerminal,
    CreateTerminal,
    ListTerminals,
    ReadTerminal,
    ResizeTerminal,
    TerminalOutput,
)
from ....backend.model.base import Model, Page
from ....backend.model.terminals import Screen, Terminal
from ....widgets.drawing.layout import Cell, badge, lines, table
from ....widgets.drawing.screen import screen_text, terminal_badge
from ....widgets.drawing.wording import age


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match command, result:
        case ListTerminals(), _:
            rows = [_terminal(terminal) for terminal in cast("Page[Terminal]", result).items]
            listed = table(("ID", "STATE", "NAME", "SIZE", "AGE", "COMMAND", "WORKSPACE"), rows, width)
            return listed if rows else Text("No terminals. Start one with `terminal create`.", "dim")
        case CreateTerminal(), Terminal() as terminal:
            return lines([f"Terminal {terminal.id} runs {terminal.command} in {terminal.workspace}."])
        case ResizeTerminal(), Terminal() as terminal:
            return lines([f"Terminal {terminal.id} has {terminal.rows} rows of {terminal.cols} columns."])
        case CloseTerminal(), Terminal() as terminal:
            return lines([f"Closed terminal {terminal.id} ({terminal.state})."])
        case _, Terminal() as terminal:
            return lines([f"Typed into terminal {terminal.id}."])
        case ReadTerminal(follow=False), TerminalOutput(text="") if width:
            return Text("It has printed nothing.", "dim")
        case _, TerminalOutput() as output:
            return lines([output.text])
        case _, Screen() as screen:
            return screen_text(screen)
        case _:
            return None


def _terminal(terminal: Terminal) -> list[Cell]:
    size, since = (f"{terminal.cols}x{terminal.rows}", "dim"), (age(terminal.created_at), "dim")
    state = badge(terminal_badge(terminal))
    return [terminal.id, state, terminal.name or "", size, since, terminal.command, (terminal.workspace, "dim")]
