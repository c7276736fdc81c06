"""A terminal's screen and state, for any front end."""

from rich.text import Text

from ...backend.model.terminals import Screen, Terminal
from .wording import Badge


def terminal_badge(terminal: Terminal) -> Badge:
    mark, tone = {None: ("●", "busy"), 0: ("✓", "good")}.get(terminal.exit_status, ("✗", "bad"))
    return Badge(mark=mark, word=terminal.state, tone=tone)


def screen_text(screen: Screen) -> Text:
    """Without the blank rows at the end."""
    text = Text("\n").join(Text.assemble(*screen.lines.get(y, ())) for y in range(screen.rows))
    text.rstrip()
    return text
