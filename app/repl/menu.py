"""The completion menu. Values are looked up beside the typing, so a key never waits for them."""

import asyncio
from collections.abc import Awaitable, Callable

from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer, CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

_ROWS = 8
_WIDEST_NAME = 40

Source = Callable[[str], Awaitable[list[Completion]]]
"""Gives the completions for the text before the cursor."""


class Menu:
    """prompt-toolkit's own lookup ignores a deletion, and makes each lookup wait for the one before."""

    def __init__(self, buffer: Buffer) -> None:
        self.source: Source | None = None
        self._buffer = buffer
        self._shown: list[Completion] = []
        self._lookup: asyncio.Task[None] | None = None
        buffer.on_text_changed += self._text_changed

    def look_up(self, *, select: bool = False) -> None:
        if self._lookup:
            self._lookup.cancel()
        self._lookup = get_app().create_background_task(self._fill(select))

    def close(self) -> None:
        if self._lookup:
            self._lookup.cancel()
        self._buffer.complete_state, self._shown = None, []

    def rows(self) -> StyleAndTextTuples:
        """While a lookup is under way the last list stays, so that the menu does not blink at each key."""
        state, waiting = self._buffer.complete_state, self._lookup and not self._lookup.done()
        self._shown = state.completions if state else self._shown if waiting else []
        chosen = state.complete_index if state else None
        height = max(1, min(_ROWS, get_app().output.get_size().rows // 3))
        top = max(0, (chosen or 0) - height + 1)
        column = min(_WIDEST_NAME, max((get_cwidth(item.display_text) for item in self._shown), default=0))
        parts: StyleAndTextTuples = []
        for place, item in enumerate(self._shown[top : top + height], top):
            name = item.display_text + " " * (column - get_cwidth(item.display_text))
            parts += [("", "▸ " if place == chosen else "  "), ("class:chosen" * (place == chosen), name)]
            parts += [("class:quiet", f"  {item.display_meta_text}"), ("", "\n")]
        if (more := len(self._shown) - top - height) > 0:
            parts += [("class:quiet", f"  … {more} more"), ("", "\n")]
        return parts[:-1]

    def _text_changed(self, buffer: Buffer) -> None:
        # A line that is recalled from history opens no menu, which would take the arrow keys for itself.
        earlier = buffer.history.get_strings()
        if earlier[buffer.working_index : buffer.working_index + 1] == [buffer.text]:
            self.close()
        else:
            self.look_up()

    async def _fill(self, select: bool) -> None:
        buffer, document = self._buffer, self._buffer.document
        if buffer.complete_state or not self.source:  # The change was a step through the menu itself.
            return
        typed = document.text_before_cursor
        found = await self.source(typed)
        if len(found) == 1 and typed[len(typed) + found[0].start_position :] == found[0].text:
            found = []
        if found and buffer.document == document:
            buffer.complete_state = CompletionState(document, found)
            if select:
                self.step()
        get_app().invalidate()

    def step(self) -> None:
        """Tab: the next value. The only one is taken, so that Tab again goes on from it."""
        if not (state := self._buffer.complete_state):
            self.look_up(select=True)
        elif len(state.completions) == 1:
            self.take(state.completions[0])
        else:
            self._buffer.complete_next()

    def take(self, completion: Completion) -> None:
        self._buffer.apply_completion(completion)
        self._buffer.insert_text("" if completion.text.endswith("/") else " ")
