"""The screen as it is first painted: the places for the panes, and a composer that already works."""

from collections.abc import Callable
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Static

from ...themes.palette import Palette
from ...widgets.bars import Banner, Bar, KeyBar, TopBar
from ...widgets.completion_menu import CompletionMenu
from ...widgets.composer import Composer
from ...widgets.rows import RowList
from .actions import frame_bindings

_WIDE = 100
_ROOMY = 160
_TALL = 34


@dataclass
class Wanted(Message):
    """The person has asked for one of the actions."""

    action: str


class _Conversation(Vertical):
    ALLOW_MAXIMIZE = True


class Frame(Screen[None]):
    BINDINGS = frame_bindings()
    AUTO_FOCUS = "Composer"
    ALLOW_IN_MAXIMIZED_VIEW = "KeyBar, #alarm, .-textual-system"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide"), (_ROOMY, "-roomy")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (_TALL, "-tall")]

    def __init__(self, palette: Palette, agent: str | None) -> None:
        super().__init__()
        self.top_bar, self.key_bar = TopBar(palette), KeyBar(palette)
        self.alarm = Banner(palette, id="alarm")
        self.composer = Composer(CompletionMenu(palette))
        self.composer.address(agent if agent and " " not in agent else "")
        self.outlines = [Static(classes="outline"), Static(classes="outline")]
        """They hold the places of the panes, so that the composer does not move when those come."""
        self.main = _Conversation(self.outlines[0], self.composer.menu, self.composer, id="main")
        self.sessions_tab = Horizontal(self.outlines[1], self.main, id="sessions")
        self.is_taken: Callable[[], bool] = lambda: False
        """Whether a tab wants every key for itself."""
        self._server: Callable[[Message], None] | None = None
        self._early: list[Message] = []

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self.alarm, self.sessions_tab, self.key_bar)

    @property
    def is_served(self) -> bool:
        return self._server is not None

    def serve_with(self, server: Callable[[Message], None]) -> None:
        """It is given what the person has done so far, and everything from now on."""
        self._server, early, self._early = server, self._early, []
        for message in early:
            server(message)

    def unsent(self) -> str:
        """What was written, if it never got as far as a session or a draft."""
        sent = [message.text for message in self._early if isinstance(message, Composer.Submitted)]
        return "" if self.is_served else "\n".join([*sent, self.composer.text]).strip()

    def action_do(self, action: str) -> None:
        self._pass_on(Wanted(action))

    def on_bar_pressed(self, message: Bar.Pressed) -> None:
        if message.action:
            return self.action_do(message.action)
        app = self.app  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
        app.call_later(app.simulate_key, message.key)  # A key would not bubble past the screen if this sent it.
        return None

    @on(RowList.Chosen, "CompletionMenu")
    def _complete(self) -> None:
        self.composer.action_complete()

    @on(Composer.Submitted)
    @on(Composer.Changed)
    @on(Composer.Paged)
    def _pass_on(self, message: Message) -> None:
        (self._server or self._early.append)(message)
