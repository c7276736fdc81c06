"""The bottom of the terminal: what is still growing, the line being typed, its menu, and the toolbar.

It is on screen before the rest of the program is imported, so it needs only prompt-toolkit.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from prompt_toolkit.application import Application, in_terminal
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.layout import BufferControl, ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.containers import VerticalAlign
from prompt_toolkit.layout.dimension import Dimension
from prompt_toolkit.layout.processors import (
    AfterInput,
    AppendAutoSuggestion,
    ConditionalProcessor,
    PasswordProcessor,
    TabsProcessor,
)
from prompt_toolkit.output import ColorDepth, create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import DynamicStyle, Style
from prompt_toolkit.widgets import SearchToolbar

from .history import StoredHistory, SuggestFromHistory
from .long_lines import ShortenLongLines
from .menu import Menu
from .renderer import ScrollingRenderer

STYLES = {"mark": "bold", "chosen": "reverse", "quiet": "dim", "auto-suggestion": "dim fg:default", "tab": "dim"}


class Line(NamedTuple):
    text: str
    at: float
    """When Enter was pressed, by `time.monotonic`."""


@dataclass
class Question:
    label: str
    offered: Sequence[str]
    secret: bool
    answer: asyncio.Future[str | None] = field(default_factory=asyncio.Future[str | None])


class Prompt:
    def __init__(self, history: StoredHistory) -> None:
        self.history = history
        self.lines = deque[Line]()
        self._entered = asyncio.Event()
        self.live: StyleAndTextTuples = [("", "")]
        self.toolbar: StyleAndTextTuples = [("class:quiet", "  starting…")]
        self.addressee = "the agent"
        self.style = Style.from_dict(STYLES)
        self.depth: ColorDepth | None = None
        self.question: Question | None = None
        self.on_interrupt: Callable[[], bool] = lambda: False
        """Ctrl+C. Says whether there was anything to interrupt."""
        self.on_leave: Callable[[], None] = lambda: self.enter("/exit")
        self.on_change: Callable[[], None] = lambda: None
        self.buffer = Buffer(
            history=history, auto_suggest=SuggestFromHistory(), multiline=True, on_text_changed=self._text_changed
        )
        self.menu = Menu(self.buffer)
        self._is_empty = asyncio.Event()
        self._is_empty.set()
        self._one_question = asyncio.Lock()
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # Knowing the row would only pin the toolbar to the foot of the screen.
        style = DynamicStyle(lambda: self.style)
        self.app = Application[None](
            self._layout(),
            style,
            include_default_pygments_style=False,
            color_depth=lambda: self.depth,
            erase_when_done=True,
            output=output,
        )
        self.app.ttimeoutlen, self.app.terminal_size_polling_interval = 0.05, None
        self.app.renderer = self._renderer = ScrollingRenderer(self.app.renderer.style, output)

    def print(self, ansi: str) -> None:
        self._renderer.held += ansi
        self.app.invalidate()

    def flush(self) -> None:
        """For when the prompt is off the screen."""
        self._renderer.write_held()
        self.app.output.flush()

    def submit(self) -> None:
        text = self.buffer.text
        if self.question:
            self.answer(well_formed(text))
        elif text.strip():
            self.enter(text)
            self.buffer.append_to_history()
            self.clear()

    def enter(self, text: str) -> None:
        self.lines.append(Line(well_formed(text), time.monotonic()))
        self._entered.set()

    async def next_line(self) -> Line:
        while not self.lines:
            self._entered.clear()
            await self._entered.wait()
        return self.lines.popleft()

    def clear(self) -> None:
        self.buffer.reset()
        self.menu.close()
        self._text_changed(self.buffer)

    def give_back(self, text: str) -> None:
        """A line that could not be sent returns to the prompt, unless another has been started. It is in history."""
        if not (self.buffer.text or self.question):
            self.buffer.document = Document(text)
            self.menu.close()

    async def ask(self, label: str, offered: Sequence[str] = (), *, secret: bool = False) -> str | None:
        """The question waits for an empty line, so that what was meant for the agent is never taken as its answer."""
        async with self._one_question:
            while self.buffer.text:
                await self._is_empty.wait()
            self.question = question = Question(label, offered, secret)
            self._text_changed(self.buffer)
            try:
                return await question.answer
            finally:
                if self.question is question:
                    self.question = None
                    self.clear()

    def answer(self, text: str | None) -> None:
        if self.question:
            self.question.answer.set_result(text)
            self.question = None
            self.clear()

    @asynccontextmanager
    async def handed_over(self) -> AsyncGenerator[None]:
        """Another program has the terminal. What is printed meanwhile is held until it ends."""
        async with in_terminal():
            self.flush()
            try:
                yield
            finally:
                # A line's worth of spaces wraps only if the program left its last line unfinished.
                self.app.output.write_raw(" " * self.app.output.get_size().columns + "\r")

    def _text_changed(self, buffer: Buffer) -> None:
        self._is_empty.clear() if buffer.text else self._is_empty.set()
        self.on_change()
        self.app.invalidate()

    def _layout(self) -> Layout:
        search = SearchToolbar(ignore_case=True, backward_search_prompt="  search history: ")
        is_blank = Condition(lambda: not (self.buffer.text or self.question) and self.app.current_buffer is self.buffer)
        is_secret = Condition(lambda: bool(self.question and self.question.secret))
        placeholder = AfterInput(lambda: f"Message {self.addressee}    / commands   @ files   ! shell", "class:quiet")
        control = BufferControl(
            self.buffer,
            [
                ConditionalProcessor(PasswordProcessor("•"), is_secret),
                ShortenLongLines(),
                TabsProcessor(char1=" ", char2=" "),
                ConditionalProcessor(AppendAutoSuggestion(), ~is_secret),
                ConditionalProcessor(placeholder, is_blank),
            ],
            search_buffer_control=search.control,
            preview_search=True,
        )
        typing = Window(
            control,
            height=lambda: Dimension(min=1, max=max(1, self.app.output.get_size().rows // 3)),
            dont_extend_height=True,
            wrap_lines=True,
            get_line_prefix=self._prefix,
        )
        parts = [_shown(lambda: self.live), typing, _shown(self.menu.rows), search, _shown(lambda: self.toolbar)]
        return Layout(HSplit(parts, align=VerticalAlign.TOP), typing)

    def _prefix(self, line: int, wraps: int) -> StyleAndTextTuples:
        if line or wraps:
            return [("", "  ")]
        return [("class:mark", f"{self.question.label} " if self.question else "❯ ")]


def well_formed(typed: str) -> str:
    """Bytes that are not UTF-8 reach the buffer as lone surrogates, which cannot be sent."""
    return typed.encode(errors="replace").decode()


def _shown(text: Callable[[], StyleAndTextTuples]) -> ConditionalContainer:
    return ConditionalContainer(
        Window(FormattedTextControl(text), dont_extend_height=True), Condition(lambda: bool(text()))
    )
