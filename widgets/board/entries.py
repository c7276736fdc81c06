"""The lines above the board in which one types: a new task, and the filter."""

from textual.binding import Binding
from textual.message import Message

from ..dialogs.editors import LineEditor


class Entry(LineEditor):
    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder)
        self.display = self.select_on_focus = False

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self)


class TaskEntry(Entry):
    BINDINGS = [Binding("tab", "more", "Give the new task a role, priority, prerequisites or check", id="board.more")]

    class MoreWanted(Message):
        pass

    def action_more(self) -> None:
        self.post_message(self.MoreWanted())
