"""The Health tab's first page: how things stand, what is stuck or failing, and what mends each."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal

from ....backend.commands.base import build
from ....backend.commands.daemon import RestartDaemon
from ....backend.commands.diagnose import TailLog
from ....backend.commands.settings import SetSetting
from ....backend.commands.turns import CancelTurn
from ....backend.model import diagnosis
from ....backend.model.diagnosis import Diagnosis
from ....widgets.bars import Hint
from ....widgets.drawing.health_wording import ALL_WELL, overview_facts, tallies
from ....widgets.drawing.layout import facts, lines
from ....widgets.health.log import LogList
from ....widgets.health.troubles import TroubleList
from ....widgets.records import Panel, RecordPane
from ....widgets.rows import RowList
from .. import creating, managing
from ..desk import Desk
from .log import read_entry
from .page import RecordsPage

if TYPE_CHECKING:
    from .tab import HealthTab

_WARNINGS = 20


class Mend(NamedTuple):
    label: str
    flow: Callable[[], Awaitable[object]]


class OverviewPage(RecordsPage[diagnosis.Hint]):
    TITLE = "Overview"
    DEFAULT_CSS = """
    OverviewPage {
        & > Horizontal { height: auto; }
        & > Horizontal > Panel { width: 2fr; height: auto; }
        & LogList { display: none; width: 3fr; height: 11; }
        & RecordPane > RecordList { height: 1fr; max-height: 100%; }
        & RecordPane > Vertical { height: 6; }
    }
    OverviewPage RecordPane.-beside > Vertical { height: 1fr; }
    """

    def __init__(self, tab: "HealthTab") -> None:
        super().__init__(tab, RecordPane(TroubleList(tab.desk.window.palette, self._advice)))
        self.flows = {"open": self._open, "mend": self._mend}
        self.standing, self.warnings = Panel(), LogList(self.palette)
        self.standing.can_focus = False
        self.warnings.border_title, self.warnings.empty = "Latest errors and warnings", "The log has none."

    def compose(self) -> ComposeResult:
        yield from (Horizontal(self.standing, self.warnings), self.pane)

    async def load(self, found: Diagnosis) -> None:
        rows, count = overview_facts(found), len(found.hints)
        if self.desk.frame.has_class("-short"):
            counts = (f"{name} {tally.total}" for name, tally in tallies(found).items() if tally.total)
            rows = [*(row for row in rows if row[0] in ("Foredeck", "sessions")), ("set up", " · ".join(counts))]
        verdict = f"! {count} {'thing needs' if count == 1 else 'things need'} attention." if count else f"✓ {ALL_WELL}"
        tone = self.palette.style("attention" if count else "good")
        self.standing.show(lines([Text.assemble((verdict, f"bold {tone}")), facts(rows)]))
        self.show(found.hints, f"None. {self.desk.keymap.name('health.next')} goes to the next page.")
        if self.desk.frame.has_class("-roomy"):
            self.warnings.show((await self.desk.backend.call_if_up(TailLog(lines=_WARNINGS, errors_only=True))).entries)

    def hints(self) -> Sequence[Hint | None]:
        hint, trouble = self.desk.keymap.hint, self.pane.rows.record
        if self.warnings.has_focus:
            return [hint("list.open", "read")]
        mend = trouble and self._mend_of(trouble)
        return [mend and hint("trouble.mend", mend.label), trouble and hint("trouble.open", "open")]

    @on(RowList.Chosen, "LogList")
    def _read(self, chosen: RowList.Chosen) -> None:
        read_entry(self.desk, self.warnings.entries[chosen.key])

    def _advice(self, trouble: diagnosis.Hint) -> str:
        key, mend = self.desk.keymap.name, self._mend_of(trouble)
        place = {"conversation": "the session", "daemon": "the log", "team": "the board"}.get(
            trouble.subject, "its page"
        )
        opens = f"{key('trouble.open')}: open {place}"
        return f"{key('trouble.mend')}: {mend.label} · {opens}" if mend else opens

    async def _open(self, trouble: diagnosis.Hint) -> None:
        tab = self.tab
        if page := tab.subjects.get(trouble.subject):
            page.point_at(trouble.id)
            tab.turn_to(page)
        elif trouble.subject == "conversation":
            self.open_session(trouble.id)
        elif trouble.subject == "team":
            self.desk.tabs.show("board")
        else:
            tab.turn_to(tab.log_page)

    async def _mend(self, trouble: diagnosis.Hint) -> None:
        mend = self._mend_of(trouble)
        await (self.while_busy(self.pane.rows.key_of(trouble), mend.flow()) if mend else self._open(trouble))

    def _mend_of(self, trouble: diagnosis.Hint) -> Mend | None:
        """By its cause, and never by running its suggested command, which another machine may have written."""
        tab, desk, id = self.tab, self.desk, trouble.id

        def in_session(label: str, flow: Callable[[Desk], Awaitable[object]]) -> Mend:
            async def with_it_on_show() -> None:
                desk.show(id)
                await flow(desk)

            return Mend(label, with_it_on_show)

        match trouble.subject, trouble.cause:
            case _, "invalid" | "unreadable":
                return None
            case "conversation", "proposal":
                return in_session("answer it", _go_to_proposal)
            case "conversation", "login" | "crashed" | "spending_cap" as cause:
                remedy = managing.REMEDIES[{"login": "needs_login", "spending_cap": "paused"}.get(cause, cause)]
                return in_session(remedy.label, remedy.flow)
            case "conversation", "silent":
                return in_session("cancel the turn", _cancel_turn)
            case "conversation", "rate_limited":
                return in_session("hand it off", creating.hand_off)
            case "conversation", "queued":
                return Mend("let more agents run", partial(_let_more_run, desk))
            case "provider", _:
                return Mend("test it again", partial(tab.providers.test, id))
            case "mcp", "login":
                return Mend("log in", partial(tab.servers.log_in, id))
            case "mcp", _:
                return Mend("test it again", partial(tab.servers.test, id))
            case "job", "failed" | "missed":
                return Mend("run it now", partial(tab.jobs.run_now, id))
            case "job", "session_deleted":
                return Mend("edit it", partial(tab.jobs.edit, id))
            case "daemon", "outdated":
                return Mend("restart it when idle", partial(desk.call, RestartDaemon(when_idle=True)))
            case _:
                return None


async def _go_to_proposal(desk: Desk) -> None:
    desk.tabs.sessions()
    desk.redraw()
    desk.frame.action_do("next_waiting")


async def _cancel_turn(desk: Desk) -> None:
    session = desk.need_session()
    if await desk.dialogs.confirm(f"Cancel the turn of {session.label}?"):
        await desk.call(CancelTurn(session=session.id))


async def _let_more_run(desk: Desk) -> None:
    await desk.fetch_settings()
    more = str(desk.settings.current().max_running_agents + 1)
    if value := await desk.dialogs.ask_text("How many agents may run at once?", more):
        await desk.call(build(SetSetting, {"key": "max_running_agents", "value": value}))
