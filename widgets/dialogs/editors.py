"""Editors for text that may be an agent's. Control characters are edited as symbols, and come back as they were."""

from rich.text import Text
from textual import events
from textual.widgets import Input, TextArea

from ...backend.model.safe_text import one_line, visible
from ...themes.palette import Palette
from ..drawing.syntax import highlighted


class _Symbols:
    def __init__(self, text: str, *, single_line: bool) -> None:
        self._show = one_line if single_line else visible
        self._crlf = not single_line and "\r\n" in text and text.count("\r\n") == text.count("\n")
        self._meanings: dict[str, str] = {}
        self._original = text
        self.shown = self.add(text.replace("\r\n", "\n") if self._crlf else text)

    def add(self, text: str) -> str:
        symbols = {c: s for c in set(text) if (s := "␉" if self._show(c) == " " != c else self._show(c)) != c}
        self._meanings |= {symbol: character for character, symbol in symbols.items() if symbol not in text}
        return text.translate(str.maketrans(symbols))

    def restore(self, edited: str) -> str:
        if edited == self.shown:
            return self._original
        for symbol, character in self._meanings.items():
            edited = edited.replace(symbol, character)
        return edited.replace("\n", "\r\n") if self._crlf else edited


class LineEditor(Input):
    DEFAULT_CSS = """
    LineEditor.-textual-compact {
        padding: 0 1; background: $surface;
        &:focus { background: $primary 15%; background-tint: transparent; }
        &:ansi { background: ansi_default; outline-left: solid ansi_bright_black; }
        &:ansi:focus { outline-left: thick $primary; }
    }
    """

    def __init__(self, text: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        self._symbols = _Symbols(text, single_line=True)
        super().__init__(self._symbols.shown, one_line(placeholder), id=id, compact=True)
        self.cursor_blink = False

    @property
    def text(self) -> str:
        return self._symbols.restore(self.value)

    @text.setter
    def text(self, text: str) -> None:
        self.value = self._symbols.add(text)
        self.cursor_position = len(self.value)

    def on_paste(self, event: events.Paste) -> None:
        """Input would keep only the first line."""
        event.stop().prevent_default()
        pasted = event.text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
        self.replace(self._symbols.add(pasted), *self.selection)


class PageEditor(TextArea):
    DEFAULT_CSS = "PageEditor.-textual-compact { background: $background; }"

    def __init__(self, text: str, language: str | None, palette: Palette) -> None:
        self._colours = palette
        self._symbols = _Symbols(text, single_line=False)
        self._code_language = language
        super().__init__(
            self._symbols.shown, compact=True, show_line_numbers=bool(language), highlight_cursor_line=False
        )
        self.cursor_blink = False

    @property
    def edited(self) -> str:
        return self._symbols.restore(self.text)

    def get_line(self, line_index: int) -> Text:
        """TextArea's own colouring needs tree-sitter and a package for each language."""
        line = super().get_line(line_index)
        if self._code_language:
            start = 0
            for text, style in highlighted(line.plain, self._code_language, self._colours):
                line.stylize(style, start, start := start + len(text))
        return line
