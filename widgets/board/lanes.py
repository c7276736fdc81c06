"""The columns of the board, side by side or stacked, with one cursor among them."""

from collections.abc import Mapping

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.message import Message

from ...backend.model.board import COLUMNS, Column
from ...themes.palette import Palette
from ..drawing.board_wording import COLUMN_BADGES
from ..rows import Heading, RowList
from .cards import CardList, CardRows, Seen

_STACKED: tuple[Column, ...] = ("review", "doing", "pending", "failed", "done")
"""In one list, what waits for a person must not be below a long queue."""


class Lanes(Horizontal):
    DEFAULT_CSS = """
    Lanes { height: 1fr; }
    Lanes > CardList { width: 1fr; height: 1fr; }
    """
    BINDINGS = [
        Binding("left,h", "across(-1)", "Previous column", show=False, id="board.previous_column"),
        Binding("right,l", "across(1)", "Next column", show=False, id="board.next_column"),
    ]

    class Moved(Message):
        pass

    def __init__(self, palette: Palette) -> None:
        super().__init__()
        self.palette = palette
        self.stack = CardRows(palette)
        self.columns: dict[Column, CardList] = {column: CardList(palette) for column in COLUMNS}
        self.active: CardList = self.stack
        """The list whose cursor counts."""
        self._seen: Mapping[str, Seen] = {}
        self._ids: dict[Column, list[str]] = {column: [] for column in COLUMNS}
        self._wanted: str | None = None
        for each in self.columns.values():
            each.display = False

    @property
    def seen(self) -> Seen | None:
        return self._seen.get(self.active.cursor or "")

    @property
    def is_at_an_end(self) -> bool:
        """Whether the cursor is on the last task that is shown of its column."""
        return self.seen is not None and self._ids[self.seen.card.in_column][-1] == self.seen.card.id

    def compose(self) -> ComposeResult:
        yield from (self.stack, *self.columns.values())

    def show(
        self, seen: Mapping[str, Seen], counts: Mapping[Column, int], beyond: Mapping[Column, str], *, stacked: bool
    ) -> None:
        """The cursor stays on its task, whichever column that has gone to. `beyond` says what a column leaves out."""
        near = (self._wanted, self.active.cursor, self.active.neighbour(1), self.active.neighbour(-1))
        self._seen = seen
        self._ids = {column: [id for id, each in seen.items() if each.card.in_column == column] for column in COLUMNS}
        stack: list[str | Heading] = []
        titles: list[Text] = []
        for column in _STACKED:
            badge, rows, count = COLUMN_BADGES[column], self.columns[column], counts.get(column, 0)
            entries = [*self._ids[column], *([Heading(beyond[column])] if column in beyond else [])]
            name = f"{column.title()} {count:,}"
            stack += [Heading(name), *entries] if entries else []
            mark = (badge.mark, self.palette.style(badge.tone if count else "quiet"))
            titles.append(title := Text.assemble(mark, f" {name}"))
            rows.show(seen, [] if stacked else entries)
            rows.entitle(title)
            rows.display = not stacked
        self.stack.show(seen, stack if stacked else [])
        self.stack.entitle(Text("  ").join(titles))
        self.stack.display = stacked
        urgent = (id for id, each in seen.items() if each.needs_person)
        first = (id for column in _STACKED for id in self._ids[column])
        if id := next((id for id in (*near, *urgent, *first) if id and id in seen), None):
            self._go(id)
        else:
            self._activate(self.stack if stacked else self.columns["pending"])
        if self._wanted in seen:
            self._wanted = None

    def point_at(self, id: str) -> None:
        """Now, or as soon as it is shown."""
        self._wanted = None if id in self._seen else id
        if id in self._seen:
            self._go(id)

    def action_across(self, step: int) -> None:
        if not (seen := self.seen):
            return
        order = _STACKED if self.stack.display else COLUMNS
        onward = order[order.index(seen.card.in_column) :: step][1:]
        if ids := next((self._ids[column] for column in onward if self._ids[column]), None):
            row = 0 if self.stack.display else self._ids[seen.card.in_column].index(seen.card.id)
            self.point_at(ids[min(row, len(ids) - 1)])
            self.post_message(self.Moved())

    def on_row_list_moved(self, message: RowList.Moved) -> None:
        message.stop()
        self._wanted = None
        self.post_message(self.Moved())

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(rows := self.screen.focused, CardList) and rows is not self.active:
            self._activate(rows)
            rows.point_in_view()
            self.post_message(self.Moved())

    def _go(self, id: str) -> None:
        self._activate(self.stack if self.stack.display else self.columns[self._seen[id].card.in_column])
        self.active.point_at(id)

    def _activate(self, rows: CardList) -> None:
        before, self.active = self.active, rows
        if before is not rows:
            before.point_at(None)
            if self.screen.focused is before:
                self.screen.set_focus(rows)
