"""Everything that the REPL prints goes through here, in order, and is drawn on a thread so that no key waits for it."""

import asyncio
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from rich.console import Console
from rich.segment import Segments
from rich.text import Text

from ...backend.background import happens
from ...backend.errors import ForedeckError
from ...backend.model.safe_text import one_line, visible
from ...themes.palette import Palette
from ..common.slash import advice_on

_FRAME_SECONDS = 0.05
_TICK_SECONDS = 1

Drawing = Callable[[int], Iterable[Text]]
"""Gives lines for a width."""


class Screen(Protocol):
    def size(self) -> tuple[int, int]:
        """The columns, and the rows that what is still growing may take."""
        ...

    def show(self, finished: str, growing: list[Text]) -> None: ...


class Subject(Protocol):
    async def changes(self, *, final: bool) -> Drawing: ...
    def growing(self, width: int, rows: int) -> list[Text]: ...
    def painted(self) -> None: ...


class Painter:
    def __init__(self, screen: Screen, palette: Palette) -> None:
        self.palette = palette
        self.console = Console()
        self.subject: Subject | None = None
        self._screen = screen
        self._queue: list[Drawing] = []
        self._wanted = asyncio.Event()
        self._painting = asyncio.Lock()

    @property
    def width(self) -> int:
        return self._screen.size()[0]

    def draw(self, drawing: Drawing) -> None:
        self._queue.append(drawing)
        self.wake()

    def say(self, text: str, tone: str = "quiet") -> None:
        """Shown literally. A long word is not broken, so that an address in it can be copied."""

        def draw(width: int) -> Iterator[Text]:
            for line in visible(text).split("\n"):
                wrapped = textwrap.fill(line, max(width - 1, 1), break_long_words=False, break_on_hyphens=False)
                yield Text(wrapped, self.palette.style(tone))

        self.draw(draw)

    def print(self, text: Text) -> None:
        self.draw(lambda _: [text])

    def complain(self, error: ForedeckError) -> None:
        self.say(f"✗ {error.message}", "bad")
        if advice := advice_on(error):
            self.say(f"  {one_line(advice)}")

    def wake(self) -> None:
        self._wanted.set()

    async def run(self) -> None:
        while True:
            await happens(self._wanted, _TICK_SECONDS)
            await self.paint()
            await asyncio.sleep(_FRAME_SECONDS)

    async def paint(self, *, final: bool = False) -> None:
        """`final` says that nothing more of the subject will come."""
        await asyncio.shield(self._paint(final))  # What has been taken from the queue must be shown.

    async def _paint(self, final: bool) -> None:
        async with self._painting:
            self._wanted.clear()
            drawings, self._queue, subject = self._queue, [], self.subject
            if subject:
                drawings.append(await subject.changes(final=final))
            self._screen.show(*await asyncio.to_thread(self._render, drawings, subject, *self._screen.size()))
            if subject:
                subject.painted()

    def _lines(self, drawing: Drawing, width: int) -> Iterator[Text]:
        try:
            yield from drawing(width)
        except Exception as error:  # What cannot be drawn must not take the draft and the session's screen with it.
            yield Text(
                f"✗ This could not be drawn: a bug in Foredeck ({type(error).__name__}).", self.palette.style("bad")
            )

    def _render(
        self, drawings: list[Drawing], subject: Subject | None, width: int, rows: int
    ) -> tuple[str, list[Text]]:
        lines = (Text().append_text(line) for drawing in drawings for line in self._lines(drawing, width))
        with self.console.capture() as finished:
            self.console.print(Segments(part for line in lines for part in line.render(self.console, "\n")), crop=False)
        return finished.get(), subject.growing(width, rows) if subject and rows else []
