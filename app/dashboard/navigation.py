"""Moving about: tabs, panes, and from one session to the next. The focus moves only here, at the person's word."""

from ...backend.errors import Code, ForedeckError
from ...backend.model.events import Event
from ...widgets.proposal_card import ProposalCard
from ...widgets.session_list import needs_person
from .desk import Desk
from .inbox import InboxTab
from .sidebar import Sidebar
from .stage import Stage


class Navigation:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._frame = desk.frame
        self.sidebar, self.stage = Sidebar(desk), Stage(desk)
        self.sessions_tab = desk.tabs.sessions

    @property
    def is_on_card(self) -> bool:
        return isinstance(self._frame.focused, ProposalCard)

    async def mount(self) -> None:
        frame = self._frame
        with self._desk.window.batch_update():
            for outline in frame.outlines:
                await outline.remove()
            await frame.sessions_tab.mount(self.sidebar, before=0)
            await frame.main.mount(self.stage, before=0)
            self.redraw([])

    def redraw(self, news: list[Event]) -> None:
        self._leave_deleted()
        if focused := self._frame.focused:
            self._frame.sessions_tab.set_class(self.sidebar in focused.ancestors, "-browsing")
        for part in (self.sidebar, self.stage, *self._desk.tabs.mounted.values()):
            part.redraw(news)
        is_aside = self.sidebar.display and not self._frame.maximized
        for pane in self.stage.panes:
            pane.view.set_plan_aside(self.sidebar.plan_block if is_aside and pane is self.stage.pane else None)
        if (focused := self._frame.focused) and self._frame.maximized not in (None, *focused.ancestors_with_self):
            self._frame.minimize()

    def session_list(self, *, to_filter: bool = False) -> None:
        self.sessions_tab()
        self.sidebar.enter(to_filter=to_filter)

    def step(self, step: int) -> None:
        if isinstance(tab := self._desk.tabs.current, InboxTab):
            return tab.step(step)
        if self.is_on_card:
            self.sessions_tab()
        return self.sidebar.step(step)

    def next_waiting(self) -> None:
        """A dialog that was held back; then proposals, other sessions that need a person, and unread ones."""
        desk, answering = self._desk, self.stage.answering
        if desk.dialogs.held:
            return desk.dialogs.release()
        if isinstance(tab := desk.tabs.current, InboxTab) and desk.proposals():
            return tab.step(int(self.is_on_card))
        current = desk.place.session
        if not answering.proposal or self._frame.focused is answering.card:
            needy = [proposal.session_id for proposal in desk.proposals()]
            needy += [session.id for session in desk.sessions.values() if needs_person(session)]
            order = list(dict.fromkeys(needy + [session.id for session in desk.sessions.values() if session.unread]))
            if not order:
                return desk.window.notify("Nothing waits for you.")
            desk.show(order[(order.index(current) + 1) % len(order)] if current in order else order[0])
        return self.sessions_tab(answering.card if answering.proposal else None)

    def split(self) -> None:
        desk = self._desk
        if len(desk.sides) > 1:
            desk.sides, desk.side = [desk.sides[desk.side]], 0
        else:
            near = (desk.previous, self.sidebar.list.neighbour(1, wrap=True))
            if not (
                desk.session and (other := next((id for id in near if id in desk.sessions.keys() - desk.sides), None))
            ):
                advice = f"That takes two sessions. {desk.keymap.name('new_session')} starts another."
                raise ForedeckError(Code.SESSION_NOT_FOUND, advice)
            desk.sides.append(other)
        if self._frame.focused is not self.sidebar.list:
            self.sessions_tab()

    def other_side(self) -> None:
        self._desk.side = (self._desk.side + 1) % len(self._desk.sides)
        self.sessions_tab()

    def zoom(self) -> None:
        """From the composer it is the conversation that fills the screen, so that one can go on writing."""
        frame = self._frame
        if frame.maximized:
            frame.minimize()
        elif frame.focused:
            frame.maximize(frame.focused, container=frame.focused is frame.composer)

    def find(self) -> None:
        self._desk.need_session()
        self.sessions_tab(self.stage.pane.view)
        self.stage.pane.view.action_ask_find()

    def page(self, pages: int) -> None:
        self.stage.pane.view.action_pages(pages)

    def back(self) -> None:
        focused, sidebar = self._frame.focused, self.sidebar
        self._desk.window.clear_notifications()
        if focused is sidebar.filter or (focused is sidebar.list and sidebar.filter.value):
            sidebar.clear_filter()
        elif not ((tab := self._desk.tabs.current) and tab.back()):
            self.sessions_tab()

    def _leave_deleted(self) -> None:
        desk, keys = self._desk, self.sidebar.list.keys
        if not (gone := [id for id in desk.sides if id and id not in desk.sessions]):
            return
        place = keys.index(gone[0]) if gone[0] in keys else 0
        near = (id for id in [*keys[place:], *reversed(keys[:place])] if id in desk.sessions)
        # Under someone who is writing, no other session slides in to get their words.
        follows = next(near, None) if self._frame.focused is self.sidebar.list else None
        desk.sides, desk.side = [id for id in desk.sides if id not in gone] or [follows], 0
        for id in gone:
            desk.feed.close(id)
