"""The tabs beside Sessions. Each is imported and mounted when it is first wanted, so that none slows the start."""

import asyncio
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.containers import Horizontal
from textual.dom import DOMNode
from textual.widget import Widget

from ...backend.model.events import Event
from ...widgets.bars import Hint

if TYPE_CHECKING:
    from .desk import Desk

SESSIONS = "sessions"
TABS = ("inbox", "changes", "files", "terminals", "board", "agents", "health")
"""The tab `files` is `FilesTab` of the module or package `files`, and its key is that of the action `files_tab`."""


class Tab(Horizontal):
    KEY_SECTIONS: ClassVar[Mapping[str, tuple[type[DOMNode], ...]]] = {}
    """Under each heading of the help, the classes whose own bindings go there. keys.toml knows those by their ids."""

    def __init__(self, desk: "Desk") -> None:
        super().__init__()
        self.desk = desk
        self.display = False

    @property
    def count(self) -> int:
        """Shown after its title, unless it is 0."""
        return 0

    @property
    def takes_all_keys(self) -> bool:
        """While the focused widget stops every key. Then even the key that quits gets there, and only `hints` show."""
        return False

    def enter(self) -> None:
        """It has come on show, or been asked for again: take the focus."""
        raise NotImplementedError

    def redraw(self, news: list[Event]) -> None:
        """Called for every frame once it is mounted, on show or not, so it must be cheap when nothing has changed."""

    def reload(self) -> None:
        """A command has changed something, and no event may say so."""

    def hints(self) -> Sequence[Hint | None] | None:
        """For the bottom row. With None, those bindings of the focused widget that have `show`."""
        return None

    def back(self) -> bool:
        """Whether it has used the key that backs out. If not, the Sessions tab comes back."""
        return False


def tab_class(name: str) -> type[Tab]:
    return getattr(import_module(f".{name}", __package__), f"{name.title()}Tab")


class Tabs:
    def __init__(self, desk: "Desk") -> None:
        self._desk, self._frame = desk, desk.frame
        self.name = self._wanted = SESSIONS
        self.mounted: dict[str, Tab] = {}
        self._mounting = asyncio.Lock()

    @property
    def current(self) -> Tab | None:
        """None for Sessions."""
        return self.mounted.get(self.name)

    async def load(self, name: str) -> Tab:
        """The tab, mounted but not brought on show."""
        async with self._mounting:
            if name not in self.mounted:
                tab = tab_class(name)(self._desk)
                self._desk.keymap.learn(tab.KEY_SECTIONS)
                await self._frame.mount(tab, after=self._frame.sessions_tab)
                self.mounted[name] = tab
        return self.mounted[name]

    async def open(self, name: str) -> Tab:
        self._wanted = name
        tab = await self.load(name)
        if self._wanted == name:
            self.show(name)
        return tab

    def show(self, name: str) -> None:
        if name == SESSIONS:
            self.sessions()
        elif tab := self.mounted.get(name):
            self._display(name)
            tab.enter()
        else:
            self._wanted = name
            self._frame.set_focus(None)  # What is typed meanwhile is not meant for the composer.
            self._desk.run(lambda: self._open_if_wanted(name))

    def sessions(self, focus: Widget | None = None) -> None:
        self._display(SESSIONS)
        self._frame.set_focus(focus or self._frame.composer)

    def next(self) -> None:
        names = (SESSIONS, *TABS, SESSIONS)
        self.show(names[names.index(self._wanted) + 1])

    async def _open_if_wanted(self, name: str) -> None:
        if self._wanted == name:
            await self.open(name)

    def _display(self, name: str) -> None:
        self.name = self._wanted = name
        self._frame.minimize()
        for each, widget in {SESSIONS: self._frame.sessions_tab, **self.mounted}.items():
            widget.display = each == name
        self._desk.changed()
