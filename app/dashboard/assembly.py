"""Joins the frame to the backend, once the first paint is done."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from textual.message import Message

from ...backend.commands.sessions import ShowSession
from ...backend.commands.watch import ShowState
from ...backend.errors import ForedeckError
from ...backend.model.views import Overview
from ...widgets.composer import Composer
from ...widgets.transcript.pager import Pager
from . import creating, managing, preferences
from .alerts import Alerts
from .desk import Desk
from .frame import Wanted
from .leaving import leave
from .navigation import Navigation
from .palette import OWN_SLASHES, open_palette, run_slash
from .status import Status
from .tabs import SESSIONS, TABS
from .window import Window
from .writing import Writing


class Assembly:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.navigation = go = Navigation(desk)
        self.writing = Writing(desk, partial(run_slash, desk), OWN_SLASHES)
        self.moves: dict[str, Callable[[], None]] = {
            "next_waiting": go.next_waiting,
            **{f"{name}_tab": partial(desk.tabs.show, name) for name in (SESSIONS, *TABS)},
            "next_tab": desk.tabs.next,
            "session_list": go.session_list,
            "filter": partial(go.session_list, to_filter=True),
            "next_session": partial(go.step, 1),
            "previous_session": partial(go.step, -1),
            "split": go.split,
            "other_side": go.other_side,
            "zoom": go.zoom,
            "find": go.find,
            "back": go.back,
        }
        """Actions that are over before the next key."""
        self.flows: dict[str, Callable[[], Awaitable[None]]] = {
            "new_session": partial(self._then_write, creating.new_session),
            "fork": partial(self._then_write, creating.fork),
            "import": partial(self._then_write, creating.import_session),
            "hand_off": partial(self._then_write, creating.hand_off),
            "export": partial(managing.export, desk),
            "merge": partial(managing.merge, desk),
            "palette": partial(open_palette, desk),
            "search": self._search,
            "editor": self.writing.use_editor,
            "interrupt": self.writing.interrupt,
            "remedy": partial(managing.remedy, desk),
            "model": partial(managing.pick_option, desk, "model"),
            "mode": partial(managing.pick_option, desk, "mode"),
            "options": partial(managing.pick_option, desk),
            "policy": partial(managing.set_policy, desk),
            "rename": partial(managing.rename, desk),
            "stop": partial(managing.stop, desk),
            "delete": partial(managing.delete, desk),
            "help": partial(preferences.show_help, desk),
            "settings": partial(preferences.edit_settings, desk),
            "theme": partial(preferences.choose_theme, desk),
            "quit": partial(leave, desk),
        }

    async def run(self) -> None:
        desk, frame, writing = self.desk, self.desk.frame, self.writing
        parts = (preferences.Preferences(desk), self.navigation, writing, Status(desk, self.navigation), Alerts(desk))
        try:
            async with asyncio.TaskGroup() as running:
                async with writing.in_order:
                    await self.navigation.mount()
                    desk.watchers += [part.redraw for part in parts]
                    for work in (desk.feed.follow, desk.keep_drawn, writing.keep_completing, writing.keep_saved):
                        running.create_task(work())
                    frame.watch(frame, "focused", desk.changed)
                    frame.watch(desk.window, "app_focus", desk.changed)
                    frame.is_taken = lambda: bool((tab := desk.tabs.current) and tab.takes_all_keys)
                    frame.serve_with(self._serve)
                    await self._open()
                desk.changed()
        finally:
            writing.close()

    async def _open(self) -> None:
        desk, opening = self.desk, self.desk.window.opening
        try:
            await creating.open_on(desk, opening)
            if opening.prompt:
                self.writing.submit(opening.prompt)
        except ForedeckError as error:
            desk.complain(error)
        desk.run(self._welcome)

    async def _welcome(self) -> None:
        await self.desk.fetch_settings()
        self.navigation.stage.panes[0].welcome = await creating.welcome(self.desk)
        self.desk.changed()

    async def _search(self) -> None:
        from .search import search_sessions

        await search_sessions(self.desk)

    async def _then_write(self, flow: Callable[[Desk], Awaitable[None]]) -> None:
        before = self.desk.place.session
        await self.desk.fetch_settings()
        await flow(self.desk)
        if self.desk.place.session != before:
            self.navigation.sessions_tab()

    def _serve(self, message: Message) -> None:
        match message:
            case Wanted(action="interrupt") if isinstance(pane := self.desk.frame.focused, Pager) and pane.selection:
                pane.copy(pane.selected_text)
            case Wanted(action=action) if action in self.flows:
                self.desk.run(self.flows[action])
            case Wanted(action=action):
                try:
                    self.moves[action]()
                except ForedeckError as error:
                    self.desk.complain(error)
                self.desk.redraw()
            case Composer.Submitted():
                self.desk.window.clear_notifications()
                self.writing.submit(message.text, steer=message.steer)
            case Composer.Paged():
                self.navigation.page(message.pages)
            case Composer.Changed():
                self.writing.changed()
            case _:
                self.desk.changed()


async def serve(window: Window) -> None:
    """Runs until the window closes."""
    opening = window.opening
    async with opening.connect(window.caller) as backend:
        desk = Desk(window, backend, Overview(await backend.call(ShowState())))
        if opening.session and not opening.agent:
            desk.show_new((await desk.call(ShowSession(session=opening.session, limit=0))).session)
        await Assembly(desk).run()
