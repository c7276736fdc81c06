"""Providers and MCP servers: a list of each, with all about the one under the cursor beside it or below."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.message import Message
from textual.widgets import Static

from ...backend.model.providers import Provider
from ...backend.model.safe_text import one_line
from ...backend.model.servers import Server
from ...themes.palette import Palette
from ..drawing.connections import provider_badge, provider_facts, server_badge, server_facts, whereabouts
from ..drawing.wording import Badge, age
from ..rows import RowList, spread

Action = Literal["add", "import", "edit", "test", "toggle", "delete", "models", "log_in", "log_out"]
Record = TypeVar("Record", Provider, Server)

_SIDE_BY_SIDE = 110
"""The least width."""
_WORKING = Badge("●", "working", "busy")


@dataclass
class ProviderActionWanted(Message):
    action: Action
    provider: Provider | None
    """None for `add`."""


@dataclass
class ServerActionWanted(Message):
    action: Action
    server: Server | None
    """None for `add` and `import`."""


class ConnectionList(RowList, Generic[Record]):
    ROW_HEIGHT = 2
    TITLE: ClassVar[str]
    NOTHING: ClassVar[str]
    BINDINGS = [
        Binding("a", "want('add')", "Add", id="connection.add"),
        Binding("e,enter", "want('edit')", "Edit", id="connection.edit"),
        Binding("t", "want('test')", "Test", id="connection.test"),
        Binding("space", "want('toggle')", "On or off", id="connection.toggle"),
        Binding("d,delete", "want('delete')", "Delete", id="connection.delete"),
    ]

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self.records: dict[str, Record] = {}
        self.empty, self.border_title = self.NOTHING, self.TITLE
        self._busy: Collection[str] = ()

    @property
    def record(self) -> Record | None:
        return self.records.get(self.cursor or "")

    def show(self, records: Sequence[Record], busy: Collection[str]) -> None:
        near = (self.cursor, self.neighbour(1), self.neighbour(-1))
        self.records, self._busy = {record.id: record for record in records}, busy
        self.border_title = f"{self.TITLE} {len(records)}" if records else self.TITLE
        self.set_rows(list(self.records))
        self.point_at(next((key for key in (*near, *self.records) if key in self.records), None))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "want":
            return action != "choose"
        return parameters[0] in ("add", "import") or bool(self.record and self.offers(parameters[0], self.record))

    def action_want(self, action: Action) -> None:
        self.post_message(self.wanted(action, None if action in ("add", "import") else self.record))

    def draw(self, key: str, part: int, width: int) -> Text:
        record, style = self.records[key], self.palette.style
        state, where, since = self.summary(record)
        if part:
            return spread(Text(f"  {one_line(where)}", style("quiet")), Text(since, style("quiet")), width)
        state = _WORKING if key in self._busy else state
        name = Text.assemble((state.mark, style(state.tone)), " ", one_line(record.name))
        return spread(name, Text(state.word, style(state.tone)), width)

    def offers(self, action: object, record: Record) -> bool:
        raise NotImplementedError

    def summary(self, record: Record) -> tuple[Badge, str, str]:
        """Its state, where it is, and the age of its last test."""
        raise NotImplementedError

    def details(self, record: Record, width: int) -> Text:
        raise NotImplementedError

    def wanted(self, action: Action, record: Record | None) -> Message:
        raise NotImplementedError


class ProviderList(ConnectionList[Provider]):
    TITLE, NOTHING = "Providers", "No providers. `a` adds one."
    BINDINGS = [Binding("m", "want('models')", "Models", id="provider.models")]

    def offers(self, action: object, record: Provider) -> bool:
        """An entry that could not be read has no platform, and is mended in its file."""
        return bool(record.platform) or action == "delete"

    def summary(self, record: Provider) -> tuple[Badge, str, str]:
        return provider_badge(record), record.base_url, age(record.health.checked_at) if record.health else ""

    def details(self, record: Provider, width: int) -> Text:
        return provider_facts(record)

    def wanted(self, action: Action, record: Provider | None) -> Message:
        return ProviderActionWanted(action, record)


class ServerList(ConnectionList[Server]):
    TITLE, NOTHING = "MCP servers", "No MCP servers. `a` adds one, and `i` imports a file."
    BINDINGS = [
        Binding("l", "want('log_in')", "Log in", id="server.log_in"),
        Binding("o", "want('log_out')", "Log out", id="server.log_out"),
        Binding("i", "want('import')", "Import", id="server.import"),
    ]

    def offers(self, action: object, record: Server) -> bool:
        return bool({"log_in": record.transport.url, "log_out": record.login}.get(str(action), True))

    def summary(self, record: Server) -> tuple[Badge, str, str]:
        return server_badge(record), whereabouts(record), age(record.last_test.tested_at) if record.last_test else ""

    def details(self, record: Server, width: int) -> Text:
        return server_facts(record, width)

    def wanted(self, action: Action, record: Server | None) -> Message:
        return ServerActionWanted(action, record)


class ConnectionPane(Container, Generic[Record]):
    DEFAULT_CSS = """
    ConnectionPane {
        layout: vertical;
        & > ConnectionList { height: 1fr; }
        & > VerticalScroll { height: 1fr; padding: 0 1; scrollbar-size-vertical: 1; }
        & > VerticalScroll.outline:focus { border: round $border; }
        &.-wide { layout: horizontal; }
        &.-wide > ConnectionList { width: 48; }
    }
    """

    def __init__(self, rows: ConnectionList[Record]) -> None:
        super().__init__()
        self.rows: ConnectionList[Record] = rows
        self._details = Static()
        self._scroll = VerticalScroll(self._details, classes="outline")

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._scroll

    def show(self, records: Sequence[Record], busy: Collection[str] = ()) -> None:
        """`busy` has the ids of those with a test or a login under way."""
        self.rows.show(records, busy)
        self._describe()

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _SIDE_BY_SIDE, "-wide")
        self.call_after_refresh(self._describe)

    def on_row_list_moved(self, event: RowList.Moved | RowList.Chosen) -> None:
        event.stop()
        self._scroll.scroll_home(animate=False)
        self._describe()

    on_row_list_chosen = on_row_list_moved

    def _describe(self) -> None:
        record, width = self.rows.record, max(self._scroll.content_size.width - 1, 0)
        self._details.update(self.rows.details(record, width) if record else "")
        self.rows.refresh_bindings()
