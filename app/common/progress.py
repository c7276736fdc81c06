"""How far a long command has come, in a few words."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from ...backend.adapter.base import Backend
from ...backend.commands.base import Command, R
from ...backend.model.events import Event, Progress
from ...backend.model.safe_text import one_line

T = TypeVar("T")

_CELLS = 10


def progress_text(event: Progress) -> str:
    text = one_line(event.text[:200])
    if event.done is None or not event.total:
        return text
    share = min(max(event.done / event.total, 0), 1)
    return f"{text} {'━' * round(share * _CELLS):·<{_CELLS}} {share:.0%}"


class Underway:
    """The commands of an interactive front end that have said how far they have come."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.steps: dict[asyncio.Task[Any] | None, str] = {}
        """By the task that waits for the command. Cancelling it stops the command."""
        self._on_change = on_change

    def stop_latest(self) -> bool:
        return bool((task := next(reversed(self.steps), None)) and task.cancel())

    async def counted(self, text: str, items: Sequence[T], each: Callable[[T], Awaitable[None]]) -> None:
        """For a job that is one command for each item."""
        task = asyncio.current_task()
        try:
            for done, item in enumerate(items):
                self.steps[task] = progress_text(Progress(text=text, done=done, total=len(items)))
                self._on_change()
                await each(item)
        finally:
            self.steps.pop(task, None)
            self._on_change()

    async def call(self, backend: Backend, command: Command[R]) -> R:
        task = asyncio.current_task()

        async def hear(events: list[Event]) -> None:
            self.steps.update((task, progress_text(event)) for event in events if isinstance(event, Progress))
            self._on_change()

        try:
            return await backend.stream(command, hear)
        finally:
            self.steps.pop(task, None)
            self._on_change()
