"""The Health tab's page for the daemon's log."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from ....backend.commands.diagnose import TailLog
from ....backend.model.diagnosis import Diagnosis, LogEntry
from ....widgets.bars import Hint
from ....widgets.dialogs.editors import LineEditor
from ....widgets.drawing.layout import lines
from ....widgets.health.log import LogList
from ....widgets.rows import RowList
from ..desk import Desk
from .page import HealthPage

if TYPE_CHECKING:
    from .tab import HealthTab

_ENTRIES = 500


class LogPage(HealthPage):
    TITLE = "Log"
    DEFAULT_CSS = "LogPage LineEditor { display: none; } LogPage LogList { height: 1fr; }"
    BINDINGS = [
        Binding("slash", "filter", "Filter the log", key_display="/", priority=True, id="log.filter"),
        Binding("e", "errors", "Only errors and warnings, or all", id="log.errors"),
    ]

    def __init__(self, tab: "HealthTab") -> None:
        super().__init__(tab)
        self.list, self.filter = LogList(self.palette), LineEditor(placeholder="Text that an entry must have")
        self._errors_only = False

    @property
    def entrance(self) -> Widget:
        return self.list

    def compose(self) -> ComposeResult:
        yield from (self.filter, self.list)

    async def load(self, found: Diagnosis) -> None:
        typed, errors_only = self.filter.text.strip(), self._errors_only
        tail = await self.desk.backend.call_if_up(
            TailLog(lines=_ENTRIES, errors_only=errors_only, contains=typed or None)
        )
        undo = self.desk.keymap.name("back" if typed else "log.errors")
        self.list.empty = f"Nothing of the kind. {undo} shows more." if typed or errors_only else "The log is empty."
        count = f"{'the last ' * (len(tail.entries) == _ENTRIES)}{len(tail.entries)}"
        title = Content(f"{'Errors and warnings' if errors_only else 'Log'} · {count}")
        if title.markup != self.list.border_title:
            self.list.border_title = title
        self.list.show(tail.entries)

    def hints(self) -> Sequence[Hint | None]:
        hint = self.desk.keymap.hint
        if self.filter.has_focus:
            return [Hint("enter", "done")]
        errors = hint("log.errors", "show all" if self._errors_only else "errors only")
        return [hint("log.filter", "filter"), errors, hint("list.open", "read") if self.list.keys else None]

    def back(self) -> bool:
        if is_filtered := self.filter.display:
            self.filter.display, self.filter.value = False, ""
            self.desk.frame.set_focus(self.list)
        return is_filtered

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.filter.has_focus

    def action_filter(self) -> None:
        self.filter.display = True
        self.desk.frame.set_focus(self.filter)

    def action_errors(self) -> None:
        self._errors_only = not self._errors_only
        self.tab.reload()

    def on_input_changed(self, _: Input.Changed) -> None:
        self.tab.reload()

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.desk.frame.set_focus(self.list)

    @on(RowList.Chosen)
    def _chosen(self, chosen: RowList.Chosen) -> None:
        read_entry(self.desk, self.list.entries[chosen.key])


def read_entry(desk: Desk, entry: LogEntry) -> None:
    title = " · ".join(filter(None, (entry.at, entry.level.lower(), entry.source)))
    desk.run(lambda: desk.dialogs.read(title, lines([entry.text])))
