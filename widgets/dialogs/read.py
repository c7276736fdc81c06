from collections.abc import Iterable
from functools import partial
from typing import Any

from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget

from ...backend.model.safe_text import visible
from ...themes.palette import Palette
from ..drawing.lines import Line, Run, wrap
from ..drawing.parts import Part
from ..transcript.pager import FittedPager
from .base import Dialog, buttons

_LINES_IN_A_PART = 40


class ReadDialog(Dialog[None]):
    """Styled text of any length, to read and to copy."""

    DEFAULT_CSS = """
    ReadDialog > #frame { padding: 0; }
    ReadDialog #buttons { padding-right: 1; }
    """
    BINDINGS = [
        Binding("enter,q", "back_out", "Close", show=False, id="read.close"),
        Binding("c", "copy", "Copy", id="read.copy"),
    ]
    AUTO_FOCUS = "FittedPager"
    KEYS = "↑↓ scroll · c copy · esc close"

    def __init__(self, title: str, text: Text) -> None:
        super().__init__(title)
        self._text = text

    def contents(self) -> Iterable[Widget]:
        yield text_pager(self, self._text)
        yield buttons("", "Close")

    def on_mount(self) -> None:
        widest = max(map(len, self._text.plain.split("\n")))
        self.query_one("#frame").styles.width = min(max(widest + 5, 76), 160)

    def action_copy(self) -> None:
        pager = self.query_one(FittedPager)
        pager.copy(pager.selected_text or self._text.plain)


def text_pager(dialog: Dialog[Any], text: Text) -> FittedPager:
    def draw(lines: list[Text], width: int, palette: Palette) -> list[Line]:
        runs: list[Run] = []
        console = dialog.app.console  # pyright: ignore[reportUnknownMemberType]
        for line in lines:
            line.stylize_before(line.style)
            for piece, style, _ in line.render(console, end="\n"):
                unlinked = str(style.update_link(None)) if style else "none"
                runs.append((visible(piece), "" if unlinked == "none" else unlinked))
        return wrap(runs, width)[:-1]

    pager, lines = FittedPager(dialog.palette, classes="body"), list(text.split())
    starts = range(0, len(lines), _LINES_IN_A_PART)
    pager.show_parts([Part(partial(draw, lines[start : start + _LINES_IN_A_PART])) for start in starts])
    return pager
