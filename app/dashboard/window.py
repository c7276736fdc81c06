"""The Textual app: its theme, its terminal, and the hand-over from the first paint to the rest."""

import asyncio
import gc
import importlib
from importlib.resources import files

from textual.app import App
from textual.binding import Binding
from textual.notifications import SeverityLevel

from ...backend.caller import Caller
from ...backend.errors import ForedeckError
from ...backend.model.safe_text import one_line, visible
from ...themes.palette import Palette
from ..launcher.opening import Opening
from .frame import Frame
from .theme import first_palette, textual_theme


class Window(App[None], inherit_bindings=False):
    TITLE = "Foredeck"
    CSS = files("foredeck.themes").joinpath("dashboard.tcss").read_text(encoding="utf-8")
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [Binding("ctrl+q", "leave", "Quit; sessions keep running", show=False, priority=True, id="quit")]

    def __init__(self, opening: Opening, caller: Caller) -> None:
        palette = first_palette(opening.folders.config, caller.env)
        super().__init__()
        self.opening, self.caller = opening, caller
        self.palette = palette
        self.frame = Frame(palette, opening.agent)
        self.farewell = ""
        """For the terminal, once it is the shell's again."""
        self.failure: ForedeckError | None = None
        self.animation_level = "none"
        self.register_theme(theme := textual_theme(palette))
        self.theme = theme.name

    def get_default_screen(self) -> Frame:
        return self.frame

    def on_ready(self) -> None:
        self.run_worker(self._load())

    def action_leave(self) -> None:
        if self.frame.is_served:
            self.frame.action_do("quit")
        else:
            self.exit()

    def wear(self, palette: Palette) -> None:
        self.palette = palette
        self.register_theme(theme := textual_theme(palette))
        self.theme = theme.name
        for widget in self.frame.query("*"):
            if hasattr(widget, "palette"):
                setattr(widget, "palette", palette)  # noqa: B010
                widget.refresh()

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Always literal: an agent may have written any part of a toast."""
        super().notify(visible(message), title=one_line(title), severity=severity, timeout=timeout, markup=False)

    def tell_terminal(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)

    async def _load(self) -> None:
        await asyncio.to_thread(importlib.import_module, ".assembly", __package__)
        from .assembly import serve

        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        try:
            await serve(self)
        except ForedeckError as error:
            self.failure = error
            self.exit()

    def on_unmount(self) -> None:
        if unsent := self.frame.unsent():
            self.farewell += f"Not sent:\n{visible(unsent)}\n"
