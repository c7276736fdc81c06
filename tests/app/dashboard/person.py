"""Someone at the dashboard's keyboard."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from foredeck.app.dashboard.window import Window
from foredeck.app.launcher.opening import Opening
from support.deck import PATIENCE, eventually

_CONTROLS = {"\r": "enter", "\n": "ctrl+j", "\t": "tab", "\x7f": "backspace"}


class Person:
    def __init__(self, pilot):
        self.pilot, self.window = pilot, pilot.app
        self.frame, self.composer = self.window.frame, self.window.frame.composer

    @property
    def focus(self):
        return type(self.window.focused).__name__

    def text(self):
        """What is on the screen. Of a dialog, only the dialog."""
        screen = self.window.screen
        strips = screen._compositor.render_strips()
        if screen is not self.frame and (frames := screen.query("#frame")):
            left, top, right, bottom = frames.first().region.corners
            strips = [strip.crop(left, right) for strip in strips[top:bottom]]
        return "\n".join(strip.text for strip in strips)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        """In one burst, as a terminal delivers keys to a program that is busy."""
        for character in text:
            self.window.post_message(events.Key(_CONTROLS.get(character) or _character_to_key(character), character))
        await self.pilot.pause()

    async def send(self, text):
        await self.type(text + "\r")

    async def paste(self, text):
        self.window.post_message(events.Paste(text))
        await self.pilot.pause()

    async def see(self, pattern, present=True):
        deadline = time.monotonic() + PATIENCE
        while bool(found := re.search(pattern, self.text())) != present:
            assert self.window.is_running and time.monotonic() < deadline, f"{pattern!r}, {present}:\n{self.text()}"
            await asyncio.sleep(0.03)
        return found

    async def see_no(self, pattern):
        await self.see(pattern, present=False)

    async def settle(self):
        """Until the screen has come through several rounds of messages unchanged."""
        seen = []
        while len(seen) < 3 or len(set(seen[-3:])) > 1:
            await self.pilot.pause()
            seen.append(self.text())

    async def reach(self, focus):
        await eventually(lambda: self.focus == focus, f"the focus on {focus}")

    async def dialog(self, title):
        await eventually(lambda: self.window.screen is not self.frame and self.window.focused, f"the dialog {title}")
        await self.see(title)

    async def back_at_the_frame(self):
        await self.see(r"\A (foredeck|(f2 )?Sessions) ")

    async def pick(self, title, typed):
        await self.dialog(title)
        await self.type(typed)
        await self.press("enter")

    async def command(self, typed):
        await self.press("ctrl+p")
        await self.pick("Commands", typed)

    async def fill(self, label, text):
        """Replace what a field of the form holds."""
        await self.go_to_field(label)
        await self.press("end", "ctrl+u")
        await self.type(text)

    async def go_to_field(self, label):
        for _ in range(12):
            field = getattr(self.window.focused.parent, "field", None)
            if field and field.title == label:
                return
            await self.press("tab")
        raise AssertionError(f"No field {label}:\n{self.text()}")


@asynccontextmanager
async def at_dashboard(deck, size=(120, 36), **opening):
    window = Window(Opening(deck.folders, **opening), deck.caller)
    async with window.run_test(size=size, notifications=True) as pilot:
        await eventually(lambda: window.frame.is_served or window.failure)
        yield Person(pilot)
