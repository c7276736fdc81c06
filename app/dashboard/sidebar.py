"""The session list with its filter, and the plan of the session on show."""

from time import monotonic

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from ...backend.model import events
from ...backend.model.blocks import PlanBlock
from ...backend.model.views import Transcript
from ...widgets.lists import PlanList
from ...widgets.rows import RowList
from ...widgets.session_list import SessionList
from .actions import list_bindings
from .desk import Desk

_HOLD_SECONDS = 3
"""After a step, or a move of the pointer, the rows keep their order, so that the next goes where it seems to."""
_PAINT_SECONDS = 0.25


class Sidebar(Vertical):
    BINDINGS = list_bindings()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.list, self.plan = SessionList(desk.window.palette), PlanList(desk.window.palette)
        self.filter = Input(placeholder="Filter", compact=True, select_on_focus=False)
        self.filter.cursor_blink = self.filter.display = False
        self._stepped_at = -float(_HOLD_SECONDS)
        self._painted_at = 0.0
        self._arranged_for: object = None
        self.plan_block: int | None = None
        self._planned: Transcript | None = None

    def compose(self) -> ComposeResult:
        yield from (self.filter, self.list, self.plan)

    def redraw(self, news: list[events.Event]) -> None:
        desk, wanted = self._desk, self.filter.value
        hold = self.list.has_focus or monotonic() - self._stepped_at < _HOLD_SECONDS
        state = (wanted, hold, len(desk.sessions), desk.feed.overview)
        if state != self._arranged_for or any(isinstance(event, events.SessionUpdated) for event in news):
            self._arranged_for = state
            self.list.empty = "None matches." if wanted else f"{desk.keymap.name('new_session')} starts one."
            self.list.show(desk.sessions, wanted, hold=hold)
            count = f"{len(self.list.keys)}/{len(desk.sessions)}" if wanted else len(desk.sessions) or ""
            if self.list.border_title != (title := f"Sessions {count}".strip()):
                self.list.border_title = title
        self.list.point_at(desk.sides[desk.side])
        if not news or monotonic() - self._painted_at > _PAINT_SECONDS:
            self._painted_at = monotonic()
            self.list.repaint()
        transcript = desk.transcript
        if transcript is not self._planned or any(isinstance(event, events.PlanUpdated) for event in news):
            self._planned = transcript
            plans = (
                block for block in reversed(transcript.blocks if transcript else []) if isinstance(block, PlanBlock)
            )
            plan = next(plans, None)
            self.plan.show(plan.entries if plan else ())
            self.plan_block = plan and plan.id

    def step(self, step: int) -> None:
        self._stepped_at = monotonic()
        if session_id := self.list.neighbour(step, wrap=True):
            self._desk.show(session_id)

    def enter(self, *, to_filter: bool = False) -> None:
        self.filter.display = to_filter or bool(self.filter.value)
        self.screen.set_focus(self.filter if to_filter else self.list)

    def clear_filter(self) -> None:
        self.filter.clear()
        self.enter()

    def on_mouse_move(self) -> None:
        self._stepped_at = monotonic()

    def on_input_changed(self) -> None:
        self._desk.redraw()

    def on_input_submitted(self) -> None:
        self.enter()
        self.step(0)

    @on(RowList.Moved, "SessionList")
    @on(RowList.Chosen, "SessionList")
    def _go(self, message: RowList.Moved | RowList.Chosen) -> None:
        if isinstance(message, RowList.Chosen):
            self.screen.set_focus(self._desk.frame.composer)
        self._desk.show(message.key)
