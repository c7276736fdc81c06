"""Several of very many choices."""

from collections.abc import Callable, Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Choice
from ...themes.palette import Palette
from ..rows import RowList
from .base import Dialog, buttons
from .choices import matching
from .editors import LineEditor

_WIDEST_NAME = 40
_MOST_ROWS = 30


class FilterLine(LineEditor):
    """Narrows a list and moves its cursor. Each key is dealt with before the next, however fast they come."""

    def __init__(self, rows: Callable[[], RowList], narrow: Callable[[str], None]) -> None:
        super().__init__(placeholder="Type to filter")
        self._rows, self._narrow = rows, narrow
        self._applied = ""
        self.own_keys: dict[str, Callable[[], object]] = {
            "up": lambda: rows().action_step(-1),
            "down": lambda: rows().action_step(1),
            "pageup": lambda: rows().action_page(-1),
            "pagedown": lambda: rows().action_page(1),
        }

    def catch_up(self) -> None:
        if (typed := self.value.strip()) != self._applied:
            self._applied = typed
            self._narrow(typed)

    def on_key(self, event: events.Key) -> None:
        if act := self.own_keys.get(event.key):
            event.stop().prevent_default()
            self.catch_up()
            act()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.catch_up()


class TickBoxes(RowList, can_focus=False):
    def __init__(self, palette: Palette, choices: Sequence[Choice], ticked: Iterable[str]) -> None:
        super().__init__(palette)
        self.empty, self.ticked = "Nothing matches.", dict.fromkeys(ticked)
        self._choices = {choice.id: choice for choice in choices}
        self._room = min(max((cell_len(choice.name) for choice in choices), default=0), _WIDEST_NAME)

    def draw(self, key: str, part: int, width: int) -> Text:
        choice, style = self._choices[key], self.palette.style
        name = one_line(choice.name[:width])
        return Text.assemble(
            ("[x] ", f"bold {style('accent')}") if key in self.ticked else "[ ] ",
            set_cell_size(name, max(cell_len(name), self._room) + 2),
            (one_line((choice.description or "")[:width]), style("quiet")),
        )


class TickDialog(Dialog[list[str]]):
    """The ids that are ticked: those that already were, in their order, and then the new ones."""

    DEFAULT_CSS = """
    TickDialog > #frame { width: 110; }
    TickDialog FilterLine { margin-bottom: 1; }
    """
    BINDINGS = [Binding("ctrl+s", "accept", "Done", id="dialog.accept")]
    AUTO_FOCUS = "FilterLine"
    KEYS = "space tick · ctrl+a all shown · enter done · esc cancel"

    def __init__(self, title: str, palette: Palette, choices: Sequence[Choice], ticked: Sequence[str] = ()) -> None:
        super().__init__(title)
        self._boxes = TickBoxes(palette, choices, ticked).add_class("body")
        self._choices = sorted(choices, key=lambda choice: choice.id not in self._boxes.ticked)
        self._filter = FilterLine(lambda: self._boxes, self._narrow)
        self._filter.own_keys |= {
            "space": lambda: self._tick([self._boxes.cursor] if self._boxes.cursor else []),
            "ctrl+a": lambda: self._tick(self._boxes.keys),
        }

    def contents(self) -> Iterable[Widget]:
        return self._filter, self._boxes, buttons()

    def on_mount(self) -> None:
        self._boxes.styles.height = min(max(len(self._choices), 1), _MOST_ROWS)
        self._narrow("")
        self._tick([])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_accept()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        self._tick([event.key])

    def action_accept(self) -> None:
        self.finish(list(self._boxes.ticked))

    def _narrow(self, typed: str) -> None:
        self._boxes.set_rows([choice.id for choice in (matching(self._choices, typed) if typed else self._choices)])
        self._boxes.point_at(next(iter(self._boxes.keys), None))

    def _tick(self, ids: Sequence[str]) -> None:
        ticked = self._boxes.ticked
        if all(id in ticked for id in ids):
            for id in ids:
                del ticked[id]
        else:
            ticked |= dict.fromkeys(ids)
        self._boxes.repaint()
        self._filter.select_all()  # What is typed next looks for another.
        count = f" · {len(ticked):,} of {len(self._choices):,}"
        self.query_one("#frame").border_title = Content(one_line(self._heading)[:48] + count)
