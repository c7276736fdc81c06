from collections.abc import Iterable, Sequence

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input, OptionList

from ...backend.model.sessions import Choice
from .base import Dialog
from .choices import ChoiceList, matching
from .editors import LineEditor


class PickDialog(Dialog[str]):
    """One of some choices, by its id. Typing narrows them down."""

    DEFAULT_CSS = """
    PickDialog LineEditor { margin-bottom: 1; }
    """
    BINDINGS = [
        Binding("up,ctrl+p", "move('cursor_up')", "Previous", show=False, id="pick.previous"),
        Binding("down,ctrl+n", "move('cursor_down')", "Next", show=False, id="pick.next"),
        Binding("pageup", "move('page_up')", "Page up", show=False, id="pick.page_up"),
        Binding("pagedown", "move('page_down')", "Page down", show=False, id="pick.page_down"),
    ]
    AUTO_FOCUS = "LineEditor"
    KEYS = "↑↓ move · enter choose · esc cancel"

    def __init__(self, title: str, choices: Sequence[Choice], current: str | None = None) -> None:
        super().__init__(title)
        self._choices = choices
        self._current = current
        self._list = ChoiceList()
        self._list.add_class("body")
        self._filtered_by: str | None = None

    def contents(self) -> Iterable[Widget]:
        yield LineEditor(placeholder="Type to filter")
        yield self._list

    def on_mount(self) -> None:
        self._list.styles.height = min(max(len(self._choices), 1), 30)  # It keeps its size as it is narrowed down.
        self._filter()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._filter()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_accept()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.finish(self._list.choices[event.option_index].id)

    async def action_move(self, how: str) -> None:
        await self._list.run_action(how)

    def action_accept(self) -> None:
        self._filter()
        if choice := self._list.chosen:
            self.finish(choice.id)

    def _filter(self) -> None:
        if (typed := self.query_one(LineEditor).value.strip()) == self._filtered_by:
            return
        self._filtered_by = typed
        self._list.offer(matching(self._choices, typed) if typed else self._choices, self._current)
        ids = [choice.id for choice in self._list.choices]
        if ids:
            self._list.highlighted = ids.index(self._current) if not typed and self._current in ids else 0
