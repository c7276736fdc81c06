"""The Textual app: its theme, its terminal, and the hand-over from the first paint to the rest."""

import asyncio
import gc
import importlib
import os
import traceback
from contextlib import suppress
from importlib.resources import files

from rich.cells import cell_len
from textual import events
from textual.app import App
from textual.binding import Binding
from textual.notifications import SeverityLevel
from textual.worker import Worker, WorkerError, WorkerFailed

from ...backend.caller import Caller
from ...backend.errors import Code, ForedeckError
from ...backend.folders import open_private
from ...backend.model.safe_text import one_line, visible
from ...themes.palette import Palette
from ..launcher.opening import Opening
from .frame import Frame
from .theme import first_palette, textual_theme


class Window(App[None], inherit_bindings=False):
    TITLE = "Foredeck"
    CSS = files("foredeck.themes").joinpath("dashboard.tcss").read_text(encoding="utf-8")
    NOTIFICATION_TIMEOUT = 4
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [Binding("ctrl+q", "leave", "Quit; sessions keep running", show=False, priority=True, id="quit")]

    def __init__(self, opening: Opening, caller: Caller) -> None:
        palette = first_palette(opening.folders.config, caller.env)
        super().__init__(ansi_color=True if caller.env.get("NO_COLOR") else None)  # Or it is black on black.
        self.opening, self.caller = opening, caller
        self.palette = palette
        self.frame = Frame(palette, opening.agent)
        self.farewell = ""
        """For the terminal, once it is the shell's again."""
        self.failure: ForedeckError | None = None
        self._serving: Worker[None] | None = None
        self.animation_level = "none"
        self.register_theme(theme := textual_theme(palette))
        self.theme = theme.name

    def get_default_screen(self) -> Frame:
        return self.frame

    def on_ready(self) -> None:
        self._serving = self.run_worker(self._load())

    async def on_event(self, event: events.Event) -> None:
        """Textual gives alt+a the character `a`, so an editor would type it and no binding would see it."""
        if isinstance(event, events.Key) and event.key.startswith("alt+"):
            event.character = None
        await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "leave" and self.screen is self.frame and self.frame.is_taken())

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
        """Always literal: an agent may have written any of it. What fits the bottom row goes there."""
        fits = "\n" not in message and cell_len(message) < self.size.width - 2
        if severity == "information" and fits and not title:
            self.frame.key_bar.say(message, timeout or self.NOTIFICATION_TIMEOUT)
        else:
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
        except ExceptionGroup:
            if self.is_running:  # On the way out, Textual takes the widgets apart before it cancels its workers.
                raise

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback with every local variable, and an environment holds secrets."""
        super()._handle_exception(error)
        self._exit_renderables.clear()
        log = os.path.join(self.opening.folders.log, "dashboard.log")
        with suppress(OSError), open(log, "a", encoding="utf-8", opener=open_private) as file:
            traceback.print_exception(error.error if isinstance(error, WorkerFailed) else error, file=file)
        message = f"The dashboard has met a bug in Foredeck; its log is {log}. Sessions keep running."
        self.failure = ForedeckError(Code.INTERNAL_ERROR, message, log=log)

    async def on_unmount(self) -> None:
        if self._serving:  # It has been cancelled, and has drafts to save and perhaps agents to end.
            with suppress(WorkerError):
                await self._serving.wait()
        if unsent := self.frame.unsent():
            self.farewell += f"Not sent:\n{visible(unsent)}\n"
