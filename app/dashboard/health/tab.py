"""The Health tab: a row of pages, of which the one on show is kept up to date."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from ....backend.commands.base import AnyCommand
from ....backend.commands.cron import ListJobs
from ....backend.commands.diagnose import DiagnoseOverview, ListCosts
from ....backend.errors import ForedeckError
from ....backend.model.events import Event
from ....widgets.bars import Banner, Bar, Hint, SectionBar, key_name
from ....widgets.health.connections import ProviderList, ServerList
from ....widgets.health.jobs import JobList, RunList
from ....widgets.health.troubles import TroubleList
from ....widgets.records import EditableList
from ..desk import Desk
from ..tabs import Tab
from .connections import ProvidersPage, ServersPage
from .costs import CostsPage
from .jobs import JobsPage
from .log import LogPage
from .overview import OverviewPage
from .page import HealthPage, RecordsPage

REFRESH_SECONDS = 2.0
_KEYS_IN_A_NARROW_ROW = 4
_PAGES = ("overview", "providers", "servers", "schedules", "log", "costs")


class HealthTab(Tab):
    DEFAULT_CSS = "HealthTab { layout: vertical; }"
    BINDINGS = [
        *(
            Binding(str(place + 1), f"turn_to({place})", f"Show the {name}", priority=True, id=f"health.{name}")
            for place, name in enumerate(_PAGES)
        ),
        Binding("right", "turn_by(1)", "Next page", priority=True, id="health.next"),
        Binding("left", "turn_by(-1)", "Previous page", priority=True, id="health.previous"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.overview, self.log_page, self.costs = OverviewPage(self), LogPage(self), CostsPage(self)
        self.providers, self.servers, self.jobs = ProvidersPage(self), ServersPage(self), JobsPage(self)
        self.subjects: dict[str, RecordsPage[Any]] = {"provider": self.providers, "mcp": self.servers, "job": self.jobs}
        self.pages: list[HealthPage] = [self.overview, *self.subjects.values(), self.log_page, self.costs]
        self.page: HealthPage = self.overview
        self._bar, self._problem = SectionBar(desk.window.palette), Banner(desk.window.palette)
        self._troubles = Counter[object]()
        self._stale = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._problem, *self.pages)

    def on_mount(self) -> None:
        self._timer = self.set_interval(REFRESH_SECONDS, self.reload, pause=True)
        self.run_worker(self._keep_current)

    def enter(self) -> None:
        self._timer.resume()
        self.turn_to(self.page)

    def redraw(self, news: list[Event]) -> None:
        if not self.display:
            return self._timer.pause()
        sections: list[Hint] = []
        for name, page in zip(_PAGES, self.pages, strict=True):
            count = self._troubles.total() if page is self.overview else self._troubles[page]
            key = next(iter(self.desk.keymap.keys(f"health.{name}")), "")
            sections.append(Hint(key, page.TITLE + f" !{count}" * bool(count), "attention" if count else "quiet", name))
        self._name_further_keys()
        return self._bar.show(sections, self.pages.index(self.page))

    def hints(self) -> Sequence[Hint | None]:
        hint = self.desk.keymap.hint
        turn = None if self.log_page.filter.has_focus else hint("health.next", "next page")
        return [*self.page.hints(), turn, hint("back", "back")]

    def back(self) -> bool:
        return self.page.back()

    def show_for(self, request: AnyCommand) -> None:
        """The page that answers a command."""
        if isinstance(request, ListCosts):
            self.costs.days = request.days
            return self.turn_to(self.costs)
        return self.turn_to(self.jobs if isinstance(request, ListJobs) else self.overview)

    def turn_to(self, page: HealthPage) -> None:
        self.page = page
        for each in self.pages:
            each.display = each is page
        if self.display:
            self.desk.frame.set_focus(page.entrance)
        self.reload()
        self.desk.changed()

    def reload(self) -> None:
        self._stale.set()

    def act(self, flow: Callable[[], Awaitable[object]]) -> None:
        async def then_reload() -> None:
            try:
                await flow()
            finally:
                self.reload()

        self.desk.run(then_reload)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """These keys have priority, so that the next key goes to the new page however soon it comes."""
        return not self.log_page.filter.has_focus

    def action_turn_to(self, place: int) -> None:
        self.turn_to(self.pages[place])

    def action_turn_by(self, step: int) -> None:
        self.action_turn_to((self.pages.index(self.page) + step) % len(self.pages))

    def on_bar_pressed(self, pressed: Bar.Pressed) -> None:
        pressed.stop()
        self.action_turn_to(_PAGES.index(pressed.action))

    def on_row_list_moved(self) -> None:
        self.desk.changed()

    on_row_list_chosen = on_row_list_moved

    def _name_further_keys(self) -> None:
        """A narrow screen's bottom row has no room for all of a list's keys, so its border takes the rest."""
        further = [each for each in self.page.hints() if each][_KEYS_IN_A_NARROW_ROW:] * self.desk.frame.has_class(
            "-narrow"
        )
        named = Content(" · ".join(f"{key_name(each.key)} {each.label}" for each in further))
        if named.markup != (self.page.entrance.border_subtitle or ""):
            self.page.entrance.border_subtitle = named

    async def _keep_current(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            if not self.display or self.desk.lost:
                self._problem.show()
                continue
            try:
                found = await self.desk.backend.call_if_up(DiagnoseOverview())
                self._troubles = Counter[object](self.subjects.get(hint.subject) for hint in found.hints)
                await self.page.load(found)
                self._problem.show()
            except (ForedeckError, OSError) as error:
                self._problem.show(f"✗ {ForedeckError.of(error).message}")
            self.desk.changed()


# Set here, since the tab names itself.
HealthTab.KEY_SECTIONS = {
    "Health": (HealthTab, TroubleList, CostsPage),
    "Providers, MCP servers and schedules": (EditableList,),
    "Providers": (ProviderList,),
    "MCP servers": (ServerList,),
    "Schedules": (JobList,),
    "A schedule's history": (RunList,),
    "Log": (LogPage,),
}
