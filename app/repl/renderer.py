"""Printing above the prompt."""

from typing import Any

from prompt_toolkit.application import Application
from prompt_toolkit.data_structures import Point
from prompt_toolkit.layout import Layout
from prompt_toolkit.renderer import Renderer


class ScrollingRenderer(Renderer):
    """Sends new scrollback and the prompt below it in one write.

    `run_in_terminal` would leave raw mode and bracketed paste for every piece: the prompt would flicker, a key could
    be echoed into the reply, and a paste could arrive as keys and be sent line by line.
    """

    held = ""
    """Whole lines, with their escape sequences, that go out with the next frame."""

    def render(self, app: Application[Any], layout: Layout, is_done: bool = False) -> None:
        self.write_held()
        super().render(app, layout, is_done)

    def write_held(self) -> None:
        if self.held:
            self.output.cursor_backward(self._cursor_pos.x)
            self.output.cursor_up(self._cursor_pos.y)
            self.output.erase_down()
            self.output.write_raw(self.held)
            self.held, self._cursor_pos, self._last_screen = "", Point(0, 0), None
