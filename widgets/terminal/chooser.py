"""The row of terminals above the screen. With the focus here, keys are Foredeck's again."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message

from ...backend.model.phrases import headline
from ...backend.model.safe_text import one_line
from ...backend.model.terminals import Terminal
from ..bars import Bar
from ..drawing.screen import terminal_badge

_LABEL = 24


class TerminalChooser(Bar, can_focus=True):
    BINDINGS = [
        Binding("enter", "ask('type')", "Type", id="terminals.type"),
        Binding("n", "ask('new')", "New", id="terminals.new"),
        Binding("x", "ask('close')", "Close", id="terminals.close"),
        Binding("s,ctrl+s", "ask('send')", "Send to the agent", id="terminals.send"),
        Binding("c", "ask('copy')", "Copy", id="terminals.copy"),
        Binding("pageup", "ask('page_up')", "Scroll back", id="terminals.page_up"),
        Binding("pagedown", "ask('page_down')", "Scroll on", show=False, id="terminals.page_down"),
        Binding("right,l", "step(1)", "Next terminal", show=False, id="terminals.next"),
        Binding("left,h", "step(-1)", "Previous terminal", show=False, id="terminals.previous"),
    ]

    @dataclass
    class Asked(Message):
        action: str

    @dataclass
    class Chosen(Message):
        terminal: str

    _terminals: Sequence[Terminal] = ()
    _current: str | None = None

    def show(self, terminals: Sequence[Terminal], current: str | None) -> None:
        self._terminals, self._current = terminals, current
        self._repaint_for(terminals, current)

    def line(self, width: int) -> Text:
        """Those on the left go when the current one would not fit."""
        labels = [self._label(terminal) for terminal in self._terminals]
        first, place = 0, self._place
        while first < place and sum(label.cell_len + 1 for label in labels[first : place + 1]) + 2 > width:
            first += 1
        line = Text(" ").join([Text("‹")] * bool(first) + labels[first:])
        line.truncate(width, overflow="ellipsis")
        return line

    def action_ask(self, action: str) -> None:
        self.post_message(self.Asked(action))

    def action_step(self, step: int) -> None:
        if self._terminals:
            self.post_message(self.Chosen(self._terminals[(self._place + step) % len(self._terminals)].id))

    def on_click(self, event: events.Click) -> None:
        if terminal := event.style.meta.get("terminal"):
            self.post_message(self.Chosen(terminal))

    @property
    def _place(self) -> int:
        return next((place for place, terminal in enumerate(self._terminals) if terminal.id == self._current), 0)

    def _label(self, terminal: Terminal) -> Text:
        badge, is_current = terminal_badge(terminal), terminal.id == self._current
        name = f"{terminal.id} {one_line(headline(terminal.label, _LABEL))} "
        label = Text.assemble(" ", (badge.mark, self.palette.style(badge.tone)), " ", name)
        if is_current:
            label.stylize(f"bold {self.palette.on('selection', 'reverse')}" if self.has_focus else "bold")
        else:
            label.stylize(self.palette.style("quiet"), 3)
        label.stylize(Style(meta={"terminal": terminal.id}))
        return label
