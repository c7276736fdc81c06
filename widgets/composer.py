"""Where a prompt is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widgets import TextArea

from ..backend.model.safe_text import one_line, visible
from .completion_menu import Completion, CompletionMenu

_FEW_LINES = 5


class Composer(TextArea):
    BINDINGS = [
        Binding("enter", "send", "Send, or queue during a turn", show=False, id="composer.send"),
        Binding("ctrl+s", "send(True)", "Steer the running turn", show=False, id="composer.steer"),
        Binding("ctrl+j,shift+enter", "newline", "Start a new line", show=False, id="composer.newline"),
        Binding("up", "vertical(-1)", "Go up, or recall an earlier prompt", show=False, id="composer.up"),
        Binding("down", "vertical(1)", "Go down, or recall a later prompt", show=False, id="composer.down"),
        Binding("tab", "complete", "Take the completion", show=False, id="composer.complete"),
        Binding("escape", "close_menu", "Close the completions", show=False, id="composer.close"),
        Binding("pageup", "page(-1)", "Scroll the transcript up", show=False, id="composer.page_up"),
        Binding("pagedown", "page(1)", "Scroll the transcript down", show=False, id="composer.page_down"),
    ]

    @dataclass
    class Submitted(Message):
        text: str
        steer: bool

    @dataclass
    class Paged(Message):
        pages: int

    def __init__(self, menu: CompletionMenu) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False
        self.match_cursor_bracket = False
        self.menu = menu
        self.past: Sequence[str] = ()
        """Earlier prompts, oldest first."""
        self.typed_at = 0.0
        self._recalled = 0
        self._unsent = ""
        self._offered_for: str | None = None
        self._menu_moved = False

    @property
    def before_cursor(self) -> str:
        return self.get_text_range((0, 0), self.cursor_location)

    @property
    def draft(self) -> str:
        """The person's own text, even while they look at an earlier prompt."""
        return self._unsent if self.is_recalling else self.text

    @property
    def is_recalling(self) -> bool:
        return 0 < self._recalled <= len(self.past) and self.text == self.past[-self._recalled]

    def address(self, name: str) -> None:
        self.placeholder = Content(f"Message {one_line(name)}".strip() + "    / commands   @ files   ! shell")

    def load(self, text: str) -> None:
        """Another text altogether, with no undo back to this one."""
        self._recalled = 0
        self.load_text(_drawable(text))
        self.move_cursor(self.document.end)
        self.action_close_menu()

    def rewrite(self, text: str) -> None:
        self.history.checkpoint()
        self.move_cursor(self.replace(_drawable(text), (0, 0), self.document.end).end_location)

    def add(self, text: str) -> None:
        """After what is there: on a line of its own if it has several, and otherwise after a space."""
        gap = "" if not self.text[-1:].strip() else "\n" if "\n" in text else " "
        self.rewrite(self.text + gap + text)

    def keep(self, text: str) -> None:
        """Put back a text that could not be sent, ahead of whatever has been typed since."""
        self.rewrite(f"{text}\n{self.text}" if self.text else text)

    def offer(self, typed: str, completions: Sequence[Completion]) -> None:
        """Completions of `typed`. They are dropped if the person has gone on since."""
        if typed == self.before_cursor and self.has_focus:
            self._offered_for, self._menu_moved = typed, False
            self.menu.offer(completions)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "copy":
            return bool(self.selected_text)
        if action in ("select_line", "select_all"):  # Their keys, f6 and f7, are for moving about.
            return False
        return bool(self.menu.offered) or action not in ("complete", "close_menu")

    def action_send(self, steer: bool = False) -> None:
        if self._means_completion():
            self.action_complete()
        elif (text := self.text).strip():
            self.load("")
            self.post_message(self.Submitted(text, steer))

    def action_newline(self) -> None:
        self._type("\n")

    def action_vertical(self, step: int) -> None:
        here = self.cursor_location
        at_edge = self.navigator.is_first_wrapped_line(here) if step < 0 else self.navigator.is_last_wrapped_line(here)
        if self.menu.offered:
            self._menu_moved = True
            self.menu.action_step(step)
        elif not (at_edge and self._recall(-step)):
            self.action_cursor_up() if step < 0 else self.action_cursor_down()

    def action_complete(self) -> None:
        typed, offered_for, completion = self.before_cursor, self._offered_for or "", self.menu.pointed
        start = len(offered_for) - completion.replaces
        self.action_close_menu()
        if typed.startswith(offered_for[:start]) and "\n" not in (word := typed[start:]):
            row, column = self.cursor_location
            self.move_cursor((row, column - len(word)), select=True)
            self._type(completion.text + " " * (not completion.text.endswith("/")))

    def action_close_menu(self) -> None:
        self._offered_for = None
        if self.menu.offered:
            self.menu.offer(())

    def action_page(self, pages: int) -> None:
        self.post_message(self.Paged(pages))

    def on_text_area_changed(self) -> None:
        count = self.document.line_count
        if (note := f"{count:,} lines" if count > _FEW_LINES else None) != self.border_subtitle:
            self.border_subtitle = note

    def on_blur(self) -> None:
        self.action_close_menu()

    async def on_key(self, event: events.Key) -> None:
        """Textual runs a binding only after the keys behind it, which would garble text that comes in a burst."""
        if event.is_printable:
            self.typed_at = monotonic()
        elif (active := self.screen.active_bindings.get(event.key)) and active.node is self:
            event.stop().prevent_default()
            await self.run_action(active.binding.action)
        else:
            event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.stop().prevent_default()
        self.typed_at = monotonic()
        self._type(event.text)

    def _type(self, text: str) -> None:
        self.move_cursor(self.replace(_drawable(text), *self.selection).end_location)

    def _means_completion(self) -> bool:
        """Enter finishes a command's name or a file's. After any other word it sends, unless the menu was used."""
        typed = self.before_cursor
        if not self.menu.offered or typed != self._offered_for:
            return False
        word = typed[len(typed) - self.menu.pointed.replaces :]
        is_name = word.startswith("@") or word == typed
        return self._menu_moved or (is_name and all(word != completion.text for completion in self.menu.offered))

    def _recall(self, back: int) -> bool:
        if not self.is_recalling:
            self._recalled, self._unsent = 0, self.text
        if not 0 <= (wanted := self._recalled + back) <= len(self.past):
            return False
        self.rewrite(self.past[-wanted] if wanted else self._unsent)
        self._recalled = wanted
        return True


def _drawable(text: str) -> str:
    """A terminal sends a pasted line end as a carriage return, and a TextArea would draw an escape as it is."""
    return visible(re.sub(r"\r\n?", "\n", text))
