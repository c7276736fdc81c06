"""Puts questions as dialogs, but never over someone who has gone on typing."""

import asyncio
import math
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

from rich.text import Text
from textual.app import SuspendNotSupported
from textual.screen import Screen

from ...backend.errors import Code, ForedeckError
from ...backend.model.sessions import Choice
from ...widgets.dialogs.confirm import ConfirmDialog
from ...widgets.dialogs.pick import PickDialog
from ...widgets.dialogs.read import ReadDialog
from ...widgets.dialogs.review import ReviewDialog
from ...widgets.dialogs.text import TextDialog
from ..launcher import terminal
from .window import Window

T = TypeVar("T")

_AT_ONCE_SECONDS = 0.5
_asked_at = ContextVar("asked_at", default=-math.inf)
"""When the person last did something for the flow that is running."""
_backed_out = ContextVar("backed_out", default=False)


class Dialogs:
    def __init__(self, window: Window, on_change: Callable[[], None]) -> None:
        self._window = window
        self._on_change = on_change
        self.held: list[tuple[str, asyncio.Event]] = []
        """What each dialog that waits for its turn is about."""

    def begin_flow(self) -> None:
        """For a task that the person has just asked for."""
        _asked_at.set(monotonic())
        _backed_out.set(False)

    @property
    def backed_out(self) -> bool:
        """Whether the person said no to the last question of this flow. What fails then is no news to them."""
        return _backed_out.get()

    def release(self) -> None:
        self.held.pop(0)[1].set()

    async def ask(self, about: str, dialog: Screen[T]) -> T:
        await self._wait_for_turn(about)
        answer = await self._window.push_screen_wait(dialog)
        _asked_at.set(monotonic())
        _backed_out.set(any(answer is no for no in (None, False)))
        return answer

    async def confirm(self, question: str) -> bool:
        return bool(await self.ask(question, ConfirmDialog(question)))

    async def choose(self, question: str, choices: Sequence[Choice], current: str | None = None) -> str | None:
        return await self.ask(question, PickDialog(question, choices, current))

    async def review(self, question: str, text: Text, choices: Sequence[Choice]) -> str | None:
        return await self.ask(question, ReviewDialog(question, text, choices))

    def tell(self, news: str) -> None:
        self._window.notify(news)

    async def ask_text(self, question: str, text: str = "", *, multiline: bool = False) -> str | None:
        return await self.ask(question, TextDialog(question, text, multiline))

    async def ask_secret(self, question: str) -> str | None:
        return await self.ask(question, TextDialog(question, secret=True))

    async def read(self, title: str, text: Text) -> None:
        await self.ask(f"{title}: the result is ready.", ReadDialog(title, text))

    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int:
        await self._wait_for_turn("A login needs the terminal.")
        try:
            with self._window.suspend():
                try:
                    return terminal.run(argv, env)
                except OSError as error:  # Textual would not take the terminal back after an exception.
                    failure = ForedeckError.of(error)
        except SuspendNotSupported:
            failure = ForedeckError(Code.IO_FAILURE, "This terminal cannot be lent to another program.")
        raise failure

    async def _wait_for_turn(self, about: str) -> None:
        frame, since = self._window.frame, _asked_at.get()
        has_moved_on = frame.composer.typed_at > max(since, 0) or self._window.screen is not frame
        if has_moved_on and monotonic() - since > _AT_ONCE_SECONDS:
            self.held.append((about, turn := asyncio.Event()))
            self._on_change()
            await turn.wait()
            self._on_change()
