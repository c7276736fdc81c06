"""One line on a terminal's stderr that says what a slow command is waiting for."""

import asyncio
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from itertools import cycle

from ...backend.model import events
from ...backend.model.events import Event
from ...backend.model.safe_text import one_line
from ...widgets.drawing.wording import duration, session_badge
from ..common.progress import progress_text
from .console import Console

_QUIET_SECONDS = 0.5
_FRAME_SECONDS = 0.12
_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE, _NO_WRAP, _WRAP = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"


class Progress:
    def __init__(self, console: Console) -> None:
        self.mid_line = False
        """Whether stdout has an unfinished line. Even through a pipe that may be on this terminal, under our line."""
        self._console = console
        self._state, self._tool = "working", ""
        self._drawn = False
        self._printed_at = time.monotonic()

    @contextmanager
    def shown(self) -> Generator[None]:
        drawing = asyncio.create_task(self._draw()) if self._console.shows_progress else None
        try:
            yield
        finally:
            if drawing:
                drawing.cancel()

    def notice(self, event: Event) -> None:
        if isinstance(event, events.SessionUpdated):
            self._state = session_badge(event.session).word
        elif isinstance(event, events.Progress):
            self._state = progress_text(event)
        elif isinstance(event, events.ToolCallUpdated):
            self._tool = one_line(event.call.title[:200]) if event.call.is_open else ""

    async def make_way(self) -> None:
        """Before anything else is printed."""
        self._printed_at = time.monotonic()
        if self._drawn:
            self._drawn = False
            await self._console.err(_ERASE)

    async def _draw(self) -> None:
        began = self._printed_at = time.monotonic()
        with suppress(OSError):
            for frame in cycle(_FRAMES):
                await asyncio.sleep(_FRAME_SECONDS)
                if not self.mid_line and (now := time.monotonic()) - self._printed_at > _QUIET_SECONDS:
                    self._drawn = True
                    line = " · ".join(filter(None, (f"{frame} {self._state}", duration(now - began), self._tool)))
                    await self._console.err(f"{_ERASE}{_NO_WRAP}{line}{_WRAP}\r")
