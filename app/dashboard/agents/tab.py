"""The Agents tab: named agents, the runtimes of this machine, and the registry. Only the last asks the network."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.content import Content

from ....backend.commands.acp_registry import ListRegistry, RegistryEntry, SearchRegistry
from ....backend.commands.base import AnyCommand
from ....backend.model.events import Event
from ....backend.model.safe_text import one_line
from ....backend.model.sessions import Choice
from ....widgets.agents import pages
from ....widgets.agents.lists import AgentList, Named, RegistryList, Roster, Runtime, RuntimeList
from ....widgets.bars import Hint, SectionBar
from ....widgets.dialogs.ticklist import FilterLine
from ....widgets.drawing.parts import Part
from ....widgets.drawing.wording import age
from ....widgets.records import ActionWanted
from ....widgets.rows import RowList
from ....widgets.transcript.pager import FittedPager
from ..desk import Desk
from ..tabs import Tab
from .feed import AgentFeed

_SECTIONS = {"agents.named": "Named agents", "agents.runtimes": "Runtimes", "agents.registry": "Registry"}


class AgentsTab(Tab):
    DEFAULT_CSS = """
    AgentsTab {
        layout: vertical;
        & #both { layout: horizontal; }
        & #listed { width: 2fr; max-width: 84; }
        & Roster { height: 1fr; }
        & FilterLine { display: none; }
        & FittedPager { width: 3fr; }
    }
    """
    BINDINGS = [
        Binding("1", "section(0)", "Show the named agents", id="agents.named", priority=True),
        Binding("2", "section(1)", "Show the runtimes", id="agents.runtimes", priority=True),
        Binding("3", "section(2)", "Browse the registry", id="agents.registry", priority=True),
        Binding("left", "turn(-1)", "Show the list before", id="agents.previous"),
        Binding("right", "turn(1)", "Show the next list", id="agents.next"),
        Binding("slash", "filter", "Filter the list", id="agents.filter", priority=True),
        Binding("full_stop", "menu", "Choose from all that can be done", id="agents.menu"),
        Binding("R", "refresh", "Read the list again", id="agents.refresh"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.feed = AgentFeed(desk, self._show)
        self.bar, self.page = SectionBar(desk.window.palette), FittedPager(desk.window.palette, classes="outline")
        self.filter = FilterLine(lambda: self.rows, self._narrow)
        self.filter.own_keys["enter"] = self._leave_filter
        self._paged: object = None
        self._had_focus = False

    @property
    def rows(self) -> Roster[Any]:
        return self.feed.shown

    def compose(self) -> ComposeResult:
        self.feed.runtimes.display = self.feed.registry.display = False
        yield self.bar
        yield Container(Vertical(self.filter, *self.feed.lists, id="listed"), self.page, id="both")

    def on_mount(self) -> None:
        self.run_worker(self.feed.keep_loaded)

    def enter(self) -> None:
        self.screen.set_focus(self.rows)
        self._had_focus = self.desk.window.app_focus
        self.reload()

    def reload(self) -> None:
        if self.display:
            self.feed.reload()

    def redraw(self, news: list[Event]) -> None:
        """An agent's file may have been edited in another window."""
        had, self._had_focus = self._had_focus, self.desk.window.app_focus
        if self._had_focus and not had:
            self.reload()

    def back(self) -> bool:
        if self.screen.focused is self.page:
            self.screen.set_focus(self.rows)
        elif self.filter.display:
            self._set_filter("")
            self._leave_filter()
        else:
            return False
        return True

    def hints(self) -> Sequence[Hint | None]:
        hint = self.desk.keymap.hint
        if self.screen.focused is self.filter:
            return [Hint("enter", "to the list"), hint("back", "clear")]
        if self.screen.focused is self.page:
            return [hint("scroll.page_down", "page down"), hint("back", "list")]
        own = [hint(str(each.id), each.description.lower()) for each in self._offered().values() if each.description]
        shared = [hint("agents.menu", "more"), hint("agents.filter", "filter")] if self.rows.records else []
        return [*own[:3], *shared, *own[3:], hint("back", "back")]

    def go_to(self, request: AnyCommand) -> None:
        """For a command whose result is one of the lists."""
        self.action_section(2 if isinstance(request, ListRegistry | SearchRegistry) else 0)
        self._set_filter(request.query if isinstance(request, SearchRegistry) else "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "filter" and self.screen.focused is self.filter)

    def action_section(self, place: int) -> None:
        rows = self.feed.shown = self.feed.lists[place]
        for each in self.feed.lists:
            each.display = each is rows
        self._set_filter(rows.typed)
        if self.display:
            self.enter()
        if rows is self.feed.registry:
            self.run_worker(self.feed.browse)

    def action_turn(self, step: int) -> None:
        self.action_section((self.feed.lists.index(self.rows) + step) % len(_SECTIONS))

    def action_refresh(self) -> None:
        if self.rows is self.feed.registry:
            self.run_worker(partial(self.feed.browse, refresh=True))
        self.reload()

    def action_filter(self) -> None:
        self.filter.display = True
        self.screen.set_focus(self.filter)

    def action_menu(self) -> None:
        async def choose() -> None:
            record, name = self.rows.record, self.desk.keymap.name
            choices = [
                Choice(id=action, name=each.tooltip or each.description, description=name(str(each.id)))
                for action, each in self._offered().items()
            ]
            if action := await self.desk.dialogs.choose(self.rows.cursor or self.rows.TITLE, choices):
                self.post_message(ActionWanted(action, record))

        self.desk.run(choose)

    @on(RowList.Moved)
    @on(RowList.Chosen)
    def _moved(self) -> None:
        self.feed.follow()

    @on(ActionWanted)
    def _do(self, message: ActionWanted) -> None:
        action, key = message.action, self.rows.key_of(message.record) if message.record else ""
        if action == "open" and isinstance(message.record, RegistryEntry):
            action = "install"

        async def flow() -> None:
            from .actions import act

            try:
                await act(self.desk, action, key, self._land_on)
            finally:
                self.reload()

        self.desk.run(flow)

    def _land_on(self, name: str) -> None:
        self.feed.land_on = name
        self.action_section(0)
        self._set_filter("")

    def _offered(self) -> dict[str, Binding]:
        own = (each for each in type(self.rows).BINDINGS if isinstance(each, Binding))
        return {action: each for each in own if self.rows.allows(action := each.action.split("'")[1])}

    def _key(self, id: str) -> str:
        return self.desk.keymap.name(id)

    def _narrow(self, typed: str) -> None:
        if typed != self.rows.typed:
            self.rows.narrow(typed)
            self._moved()

    def _set_filter(self, typed: str) -> None:
        self.filter.text, self.filter.display = typed, bool(typed)
        self.filter.catch_up()

    def _leave_filter(self) -> None:
        self.screen.set_focus(self.rows)
        self.filter.display = bool(self.rows.typed)

    def _show(self) -> None:
        feed, rows, hint = self.feed, self.rows, self.desk.keymap.hint
        sections = [hint(id, title) or Hint("", title) for id, title in _SECTIONS.items()]
        self.bar.show(sections, feed.lists.index(rows))
        nothing = "Nothing matches." if rows.typed else "No named agents yet." if rows is feed.agents else "None."
        rows.empty = nothing if rows.is_loaded else "" if rows in feed.troubles else "Reading…"
        rows.repaint()
        if (note := self._note()) != (rows.border_subtitle or ""):
            rows.border_subtitle = note
        trouble = feed.troubles.get(rows) or (feed.listing.problem if feed.listing and rows is feed.registry else None)
        if (paged := (rows, rows.record, feed.detail, trouble, rows.is_loaded)) != self._paged:
            self._paged, self.page.border_title = paged, Content(one_line(rows.cursor or ""))
            troubles = [f"{trouble} {self._key('agents.refresh')} tries again."] if trouble else []
            self.page.show_parts([*pages.faults(troubles), *self._parts()])
        self.desk.changed()

    def _parts(self) -> list[Part]:
        agents = self.feed.agents
        match self.rows.record:
            case Named() as named:
                return pages.agent_page(named, self.feed.detail, self._key)
            case Runtime() as runtime:
                users = [name for name, one in agents.records.items() if runtime.id in one.profile.runtimes]
                return pages.runtime_page(runtime, users, self._key)
            case RegistryEntry() as entry:
                return pages.entry_page(entry)
            case _:
                is_new = self.rows is agents and agents.is_loaded and not agents.records
                return pages.first_steps(self._key) if is_new else []

    def _note(self) -> str:
        feed = self.feed
        if self.rows is feed.agents:
            named = feed.agents.records.values()
            faulty, drifted = sum(one.is_faulty for one in named), sum(one.has_drifted for one in named)
            return "  ".join([f"✗ {faulty:,} faulty"] * bool(faulty) + [f"! {drifted:,} with drift"] * bool(drifted))
        if self.rows is feed.runtimes or not (feed.is_browsing or feed.listing):
            return ""
        if feed.is_browsing or not feed.listing:
            return "● asking the registry"
        when = f"{age(at)} old" if (at := feed.listing.fetched_at) else "built-in list"
        return f"{when} · {self._key('agents.refresh')} asks again"


AgentsTab.KEY_SECTIONS = {
    "Agents tab": (AgentsTab,),
    "Named agents": (AgentList,),
    "Runtimes": (RuntimeList,),
    "Registry": (RegistryList,),
}
