"""A list of records that keys act on, with all about the one under the cursor beside it or below."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical, VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from ..backend.model.safe_text import one_line
from ..themes.palette import Palette
from .drawing.wording import Badge
from .rows import RowList, spread

Record = TypeVar("Record")

_WORKING = Badge("●", "working", "busy")


@dataclass
class ActionWanted(Message):
    action: str
    record: Any
    """None for an action that needs none."""


class Summary(NamedTuple):
    """The two lines of a row."""

    name: str
    state: Badge
    below: str
    aside: str = ""


class RecordList(RowList, Generic[Record]):
    """A binding whose action is `want('edit')` posts that action with the record under the cursor."""

    ROW_HEIGHT = 2
    TITLE: ClassVar[str]
    NEEDS_NONE: ClassVar[tuple[str, ...]] = ("add", "import")

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self.records: dict[str, Record] = {}
        self.border_title = self.TITLE
        self._busy: Collection[str] = ()

    @property
    def record(self) -> Record | None:
        return self.records.get(self.cursor or "")

    def show(self, records: Sequence[Record], busy: Collection[str] = ()) -> None:
        near = (self.cursor, self.neighbour(1), self.neighbour(-1))
        self.records, self._busy = {self.key_of(record): record for record in records}, busy
        if (title := f"{self.TITLE} {len(records)}" if records else self.TITLE) != self.border_title:
            self.border_title = title
        self.set_rows(list(self.records))
        self.point_at(next((key for key in (*near, *self.records) if key in self.records), None))

    def allows(self, action: str) -> bool:
        return action in self.NEEDS_NONE or (self.record is not None and self.offers(action, self.record))

    def action_want(self, action: str) -> None:
        if self.allows(action):
            self.post_message(ActionWanted(action, None if action in self.NEEDS_NONE else self.record))

    def on_click(self, event: events.Click) -> None:
        """One click points, and two do what Enter does."""
        if event.chain > 1:
            self.call_later(self.action_want, "open")

    def draw(self, key: str, part: int, width: int) -> Text:
        row, style = self.summary(self.records[key]), self.palette.style
        if part:
            return spread(Text(f"  {one_line(row.below)}", style("quiet")), Text(row.aside, style("quiet")), width)
        state = _WORKING if key in self._busy else row.state
        name = Text.assemble((state.mark, style(state.tone)), " ", one_line(row.name))
        return spread(name, Text.assemble((one_line(state.word), style(state.tone))), width)

    def key_of(self, record: Any) -> str:
        return str(record.id)

    def offers(self, action: str, record: Record) -> bool:
        return True

    def summary(self, record: Record) -> Summary:
        raise NotImplementedError

    def details(self, record: Record, width: int) -> Text:
        raise NotImplementedError


class EditableList(RecordList[Record]):
    BINDINGS = [
        Binding("n,a", "want('add')", "New", id="health.add"),
        Binding("e,enter", "want('open')", "Edit", id="health.edit"),
        Binding("space", "want('toggle')", "Switch off or on", id="health.toggle"),
        Binding("d,delete", "want('delete')", "Delete", id="health.delete"),
    ]


class Panel(VerticalScroll):
    """Text in a border. It is drawn again only when it differs."""

    DEFAULT_CSS = """
    Panel { height: 1fr; padding: 0 1; border: round $border-blurred; }
    Panel:focus { border: round $border; }
    Panel:nocolor:focus { border: heavy $border; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._body, self._text = Static(), Text()

    @property
    def room(self) -> int:
        return max(self.content_size.width - 1, 0)

    def compose(self) -> ComposeResult:
        yield self._body

    def show(self, text: Text) -> None:
        if text != self._text:
            self._text = text
            self._body.update(text)


class RecordPane(Container, Generic[Record]):
    DEFAULT_CSS = """
    RecordPane {
        layout: vertical;
        & > RecordList { height: auto; max-height: 50%; }
        & > Vertical { height: 1fr; }
        &.-empty > Vertical { display: none; }
        &.-beside { layout: horizontal; }
        &.-beside > RecordList { width: 2fr; min-width: 48; height: 1fr; max-height: 100%; }
        &.-beside > Vertical { width: 3fr; }
        &.-empty > RecordList { height: 1fr; max-height: 100%; }
    }
    """
    BESIDE_FROM = 110

    def __init__(self, rows: RecordList[Record], *more: Widget) -> None:
        """`more` go under the details."""
        super().__init__(classes="-empty")
        self.rows: RecordList[Record] = rows
        self.panel, self._more = Panel(), more

    def compose(self) -> ComposeResult:
        yield from (self.rows, Vertical(self.panel, *self._more))

    def show(self, records: Sequence[Record], busy: Collection[str] = ()) -> None:
        """`busy` has the keys of those with something under way."""
        self.rows.show(records, busy)
        self.set_class(not records, "-empty")
        self.describe()
        self.call_after_refresh(self.describe)

    def describe(self) -> None:
        record = self.rows.record
        self.panel.show(Text() if record is None else self.rows.details(record, self.panel.room))

    def on_resize(self) -> None:
        self.set_class(self.size.width >= self.BESIDE_FROM, "-beside")
        self.call_after_refresh(self.describe)

    def on_row_list_moved(self, event: RowList.Moved | RowList.Chosen) -> None:
        if event.rows is self.rows:
            self.panel.scroll_home(animate=False)
            self.describe()

    on_row_list_chosen = on_row_list_moved
