"""What the pages of the Health tab share."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from ....backend.errors import Code, ForedeckError
from ....backend.model.diagnosis import Diagnosis
from ....widgets.bars import Hint
from ....widgets.records import ActionWanted, Record, RecordPane

if TYPE_CHECKING:
    from .tab import HealthTab


class HealthPage(Container):
    TITLE: ClassVar[str]

    def __init__(self, tab: "HealthTab") -> None:
        super().__init__()
        self.tab, self.desk, self.palette = tab, tab.desk, tab.desk.window.palette
        self.display = False

    @property
    def entrance(self) -> Widget:
        """What takes the focus."""
        raise NotImplementedError

    async def load(self, found: Diagnosis) -> None:
        """Only while it is on show, and one call at a time."""
        raise NotImplementedError

    def hints(self) -> Sequence[Hint | None]:
        raise NotImplementedError

    def back(self) -> bool:
        """Whether it has used the key that backs out."""
        if is_inside := not self.entrance.has_focus:
            self.desk.frame.set_focus(self.entrance)
        return is_inside

    def open_session(self, session_id: str | None) -> None:
        if not session_id or session_id not in self.desk.sessions:
            raise ForedeckError(Code.SESSION_NOT_FOUND, "That session has been deleted.")
        self.desk.show(session_id)
        self.desk.tabs.sessions()


class RecordsPage(HealthPage, Generic[Record]):
    """A list whose keys each start a flow."""

    def __init__(self, tab: "HealthTab", pane: RecordPane[Record]) -> None:
        super().__init__(tab)
        self.pane: RecordPane[Record] = pane
        self.flows: dict[str, Callable[[Any], Awaitable[object]]] = {}
        self.busy: set[str] = set()
        self._wanted: str | None = None

    @property
    def entrance(self) -> Widget:
        return self.pane.rows

    def compose(self) -> ComposeResult:
        yield self.pane

    def point_at(self, key: str) -> None:
        """As soon as there is such a row."""
        self._wanted = key

    def show(self, records: Sequence[Record], empty: str) -> None:
        rows = self.pane.rows
        rows.empty = empty
        if self._wanted and self._wanted in map(rows.key_of, records):
            rows.show(records, self.busy)
            rows.point_at(self._wanted)
            self._wanted = None
        self.pane.show(records, self.busy)

    def offered(self, *keys: tuple[str, str, str]) -> list[Hint | None]:
        """Of each action, the id of its key and a label: those that can be done now."""
        return [self.desk.keymap.hint(id, label) for action, id, label in keys if self.pane.rows.allows(action)]

    async def while_busy(self, key: str, work: Awaitable[Any]) -> Any:
        self.busy.add(key)
        self.pane.rows.repaint()
        try:
            return await work
        finally:
            self.busy.discard(key)

    def on_action_wanted(self, wanted: ActionWanted) -> None:
        wanted.stop()
        self.tab.act(lambda: self.flows[wanted.action](wanted.record))
