"""The keys that the REPL adds to prompt-toolkit's emacs and vi keys."""

from prompt_toolkit.document import Document
from prompt_toolkit.filters import emacs_mode, has_focus, vi_navigation_mode
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.key_binding.bindings.auto_suggest import load_auto_suggest_bindings

from ...backend.errors import ForedeckError
from .prompt import Prompt

OWN = {
    "attach": "Show a terminal here, until ctrl+] detaches.",
    "send": "Give the agent the output of the last ! command, after any note.",
    "exit": "Leave. The session goes on.",
}
KEYS = {
    "Enter": "Send the line.",
    "Ctrl+J, Alt+Enter": "Start a new line. So does Enter after a backslash.",
    "Tab, Shift+Tab": "Step through the menu. Enter takes the choice.",
    "Up, Down, Ctrl+R": "Recall and search history. Right takes the suggestion.",
    "Ctrl+X Ctrl+E": "Write the line in $EDITOR. In vi's normal mode, v.",
    "Ctrl+C": "Stop a waiting command, else cancel the turn, else clear the line.",
    "Ctrl+D": "Leave. The session goes on.",
}


def key_bindings(prompt: Prompt) -> KeyBindings:
    keys, buffer, typing = load_auto_suggest_bindings(), prompt.buffer, has_focus(prompt.buffer)

    @keys.add("enter", filter=typing)
    def _(event: KeyPressEvent) -> None:
        if chosen := buffer.complete_state and buffer.complete_state.current_completion:
            prompt.menu.take(chosen)
        elif buffer.document.char_before_cursor == "\\" and buffer.document.is_cursor_at_the_end_of_line:
            buffer.delete_before_cursor()
            buffer.newline(copy_margin=False)
        else:
            prompt.submit()
            event.app.vi_state.reset()

    @keys.add("c-j", filter=typing)
    @keys.add("escape", "enter", filter=typing & emacs_mode)
    def _(event: KeyPressEvent) -> None:
        buffer.newline(copy_margin=False)

    @keys.add("tab", filter=typing)
    def _(event: KeyPressEvent) -> None:
        prompt.menu.step()

    @keys.add("c-c", filter=typing)
    def _(event: KeyPressEvent) -> None:
        if prompt.question:
            prompt.answer(None)
        elif not prompt.on_interrupt():
            buffer.append_to_history()  # A slip of the hand loses nothing.
            prompt.clear()

    @keys.add("c-d", filter=typing)
    def _(event: KeyPressEvent) -> None:
        if buffer.text:
            buffer.delete()
        elif prompt.question:
            prompt.answer(None)
        else:
            prompt.on_leave()

    @keys.add("c-z")
    def _(event: KeyPressEvent) -> None:
        event.app.suspend_to_background()

    @keys.add("c-x", "c-e", filter=typing)
    @keys.add("v", filter=typing & vi_navigation_mode)
    async def _(event: KeyPressEvent) -> None:
        from ...backend.model.safe_text import one_line
        from .programs import edit

        try:
            async with prompt.handed_over():
                edited = await edit(buffer.text, ".md")
        except ForedeckError as error:
            prompt.print(f"✗ {one_line(error.message)}\n")
        else:
            buffer.document = Document(buffer.text if edited is None else edited.replace("\r\n", "\n").rstrip("\n"))

    return keys
