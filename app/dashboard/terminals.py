"""The Terminals tab. Only the terminal on show sends its screen."""

import asyncio
from collections.abc import Sequence
from functools import partial
from time import monotonic

from textual.app import ComposeResult
from textual.worker import Worker

from ...backend.commands.terminals import CloseTerminal, CreateTerminal, ReadScreen, ReadTerminal, WatchTerminals
from ...backend.errors import Code, ForedeckError
from ...backend.model.events import Event, ScreenChanged, TerminalsChanged
from ...backend.model.sessions import Session
from ...backend.model.terminals import Input, Terminal
from ...widgets.bars import Hint
from ...widgets.terminal.chooser import TerminalChooser
from ...widgets.terminal.view import TerminalView
from ..common.shell_output import output_prompt
from ..common.typist import Typist, fitted
from .creating import workspace
from .desk import Desk
from .tabs import Tab

_RETRY_SECONDS = 1


class TerminalsTab(Tab):
    KEY_SECTIONS = {"Terminal": (TerminalView,), "Row of terminals": (TerminalChooser,)}
    DEFAULT_CSS = "TerminalsTab { layout: vertical; }"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.chooser, self.view = TerminalChooser(desk.window.palette), TerminalView()
        self._terminals: dict[str, Terminal] = {}
        self._current = ""
        self._typist: Typist | None = None
        self._typed_ahead: list[Input] | None = None
        """While a new terminal starts."""
        self._origins: dict[str, str] = {}
        """The session that each terminal was started for."""
        self._watching: Worker[None] | None = None
        self._watched: str | None = None

    def compose(self) -> ComposeResult:
        yield from (self.chooser, self.view)

    @property
    def count(self) -> int:
        return sum(terminal.exit_status is None for terminal in self._terminals.values())

    @property
    def takes_all_keys(self) -> bool:
        return self.view.is_live and self.screen.focused is self.view

    def enter(self) -> None:
        self.screen.set_focus(self.view if self._terminals or not self._watching else self.chooser)
        self._fit()

    def hints(self) -> Sequence[Hint | None] | None:
        hint = self.desk.keymap.hint
        if self.takes_all_keys:
            return [hint("terminal.leave", "leave the terminal; every other key goes to it")]
        if self.screen.focused is self.view:
            return [
                hint("terminal.send", "send to the agent"),
                hint("terminal.leave", "terminals"),
                hint("back", "back"),
            ]
        return None if self._terminals else [hint("terminals.new", "new terminal"), hint("back", "back")]

    def redraw(self, news: list[Event]) -> None:
        wanted = (self.display and self._current) or None
        if self._watching and not self._watching.is_finished and wanted == self._watched:
            return
        if self._watching:
            self._watching.cancel()
        if self.desk.backend.is_reachable():  # A daemon that has been stopped is not started just to be watched.
            self._watched, self._watching = wanted, self.run_worker(partial(self._watch, wanted))

    async def run_shell(self, command: str, session: Session | None) -> None:
        """For a line of the composer that starts with `!`, which `command` is without."""
        self._typed_ahead = []
        self._show()
        try:
            await self.desk.tabs.open("terminals")
            self.screen.set_focus(self.view)
            rows, cols = fitted(self.screen.size.height - 5, self.screen.size.width - 2)  # It may not be laid out yet.
            folder = session.workspace if session else workspace(self.desk)
            words = [command] if command else []
            terminal = await self.desk.call(CreateTerminal(command=words, workspace=folder, rows=rows, cols=cols))
            self._terminals.setdefault(terminal.id, terminal)
            if session:
                self._origins[terminal.id] = session.id
            typist = self._choose(terminal.id)
            for given in self._typed_ahead or ():
                typist.send(given)
        finally:
            self._typed_ahead = None
            self._show()

    async def _watch(self, terminal: str | None) -> None:
        try:
            await self.desk.backend.stream(WatchTerminals(terminal=terminal), self._hear)
        except ForedeckError as error:
            is_gone = error.code == Code.TERMINAL_NOT_FOUND
            self._list([each for each in self._terminals.values() if is_gone and each.id != terminal])
            await asyncio.sleep(_RETRY_SECONDS)
            self.desk.changed()

    async def _hear(self, batch: list[Event]) -> None:
        for event in batch:
            if isinstance(event, ScreenChanged) and event.terminal == self._current:
                self.view.show(event.screen)
            elif isinstance(event, TerminalsChanged):
                self._list(event.terminals)

    def _list(self, terminals: list[Terminal]) -> None:
        was_lost = bool(self._current) and all(terminal.id != self._current for terminal in terminals)
        self._terminals = {terminal.id: terminal for terminal in terminals}
        if self._current not in self._terminals and self._typed_ahead is None:
            if self.screen.focused is self.view and (was_lost or not terminals):  # No other program gets their keys.
                self.screen.set_focus(self.chooser)
            self._choose(terminals[-1].id if terminals else "")
        self._show()

    def _choose(self, terminal: str) -> Typist:
        self._current, self._typist = terminal, Typist(self.desk.backend, terminal, self.desk.complain)
        self.view.clear("" if terminal else f"No terminals. {self.desk.keymap.name('terminals.new')} starts a shell.")
        self._fit()
        self._show()
        self.redraw([])
        return self._typist

    def _show(self) -> None:
        terminal = self._terminals.get(self._current)
        self.chooser.show(list(self._terminals.values()), self._current)
        self.view.describe(terminal, is_starting=self._typed_ahead is not None)
        self.desk.changed()

    def _fit(self) -> None:
        if self._typist and self._current and self.display and self.view.size and self.desk.backend.is_reachable():
            self._typist.resize(self.view.size.height, self.view.size.width)

    def on_terminal_view_resized(self) -> None:
        self._fit()

    def on_terminal_view_used(self, message: TerminalView.Used) -> None:
        self.desk.frame.composer.typed_at = monotonic()  # So that no dialog opens over someone who types here.
        if self._typed_ahead is not None:
            self._typed_ahead.append(message.input)
        elif self._typist and (terminal := self._terminals.get(self._current)):
            if (terminal.cols, terminal.rows) != self.view.size:  # Another window has had it meanwhile.
                self._fit()
            self._typist.send(message.input)

    def on_terminal_view_wants_rows(self, message: TerminalView.WantsRows) -> None:
        async def fetch() -> None:
            rows = await self.desk.call(ReadScreen(terminal=self._current, top=message.top, rows=self.view.size.height))
            self.view.show_rows(message.top, rows)

        self.desk.run(fetch)

    def on_terminal_view_shared(self) -> None:
        self._do("send")

    def on_terminal_chooser_chosen(self, message: TerminalChooser.Chosen) -> None:
        if message.terminal != self._current:
            self._choose(message.terminal)

    def on_terminal_chooser_asked(self, message: TerminalChooser.Asked) -> None:
        self._do(message.action)

    def _do(self, action: str) -> None:
        terminal = self._terminals.get(self._current)
        if action == "new" or (action == "type" and not terminal):
            self.desk.run(partial(self.run_shell, "", self.desk.session))
        elif action == "type":
            self.screen.set_focus(self.view)
        elif action.startswith("page"):
            self.view.scroll_rows((self.view.size.height - 1) * (-1 if action == "page_up" else 1))
        elif terminal:
            self.desk.run(partial({"close": self._close, "copy": self._copy, "send": self._send}[action], terminal))

    async def _close(self, terminal: Terminal) -> None:
        question = f"Close terminal {terminal.id}, and end {terminal.label}?"
        if terminal.exit_status is not None or await self.desk.dialogs.confirm(question):
            await self.desk.call(CloseTerminal(terminal=terminal.id))

    async def _copy(self, terminal: Terminal) -> None:
        self.view.copy((await self.desk.call(ReadTerminal(terminal=terminal.id))).text)

    async def _send(self, terminal: Terminal) -> None:
        session = self.desk.sessions.get(self._origins.get(terminal.id, "")) or self.desk.need_session()
        output = await self.desk.call(ReadTerminal(terminal=terminal.id))
        prompt = output_prompt(terminal.command, output.terminal.state, output.text)
        await self.desk.call(prompt.model_copy(update={"session": session.id}))
        self.desk.show(session.id)
        self.desk.tabs.sessions()
        if output.terminal.exit_status is not None and self._origins.pop(terminal.id, None):
            await self.desk.call(CloseTerminal(terminal=terminal.id))
