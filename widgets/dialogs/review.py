from collections.abc import Iterable, Sequence

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import OptionList

from ...backend.model.sessions import Choice
from .base import Dialog
from .choices import ChoiceList
from .guard import KeyGuard
from .read import text_pager


class ReviewDialog(Dialog[str]):
    """Something to read, and what to do about it. It ignores Enter until whatever was being typed has stopped."""

    DEFAULT_CSS = """
    ReviewDialog > #frame { width: 100; padding: 0; }
    ReviewDialog ChoiceList { margin-top: 1; }
    """
    BINDINGS = [
        Binding("up,ctrl+p", "move('cursor_up')", "Previous", show=False, id="pick.previous", priority=True),
        Binding("down,ctrl+n", "move('cursor_down')", "Next", show=False, id="pick.next", priority=True),
    ]
    AUTO_FOCUS = "FittedPager"
    KEYS = "↑↓ move · enter choose · pgup pgdn scroll · esc cancel"

    def __init__(self, title: str, text: Text, choices: Sequence[Choice]) -> None:
        super().__init__(title)
        self.AROUND_BODY = len(choices) + 3  # pyright: ignore[reportConstantRedefinition]
        self._text, self._choices = text, choices
        self._list, self._guard = ChoiceList(), KeyGuard()

    def contents(self) -> Iterable[Widget]:
        yield text_pager(self, self._text)
        yield self._list

    def on_mount(self) -> None:
        self._guard.raise_now()
        self._list.offer(self._choices)
        self._list.highlighted = 0

    def on_key(self, event: events.Key) -> None:
        self._guard.saw(event, self)
        if event.key == "enter":
            event.stop()
            if not self._guard.blocks():
                self.action_accept()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.finish(self._choices[event.option_index].id)

    async def action_move(self, how: str) -> None:
        await self._list.run_action(how)

    def action_accept(self) -> None:
        if choice := self._list.chosen:
            self.finish(choice.id)
