from collections.abc import Iterable

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from .base import Dialog, buttons
from .editors import LineEditor, PageEditor


class TextDialog(Dialog[str]):
    """A line or a page of text. `language` is a name or a file's extension."""

    DEFAULT_CSS = """
    TextDialog LineEditor { margin-top: 1; }
    TextDialog.page > #frame { width: 120; }
    TextDialog.page PageEditor { height: auto; min-height: 4; }
    """
    BINDINGS = [Binding("ctrl+s", "accept", "Done", id="dialog.accept")]
    AUTO_FOCUS = "LineEditor, PageEditor"

    def __init__(
        self, title: str, text: str = "", multiline: bool = False, language: str | None = None, *, secret: bool = False
    ) -> None:
        super().__init__(title)
        self._text = text
        self._language = language
        self._secret = secret
        self._multiline = multiline or "\n" in text
        self.set_class(self._multiline, "page")

    def contents(self) -> Iterable[Widget]:
        if self._multiline:
            yield PageEditor(self._text, self._language, self.palette).add_class("body")
        else:
            editor = LineEditor(self._text)
            editor.password = self._secret
            yield editor
        yield buttons()

    def keys(self) -> str:
        return f"{'ctrl+s' if self._multiline else 'enter'} done · esc cancel"

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_accept()

    def action_accept(self) -> None:
        self.finish(self.query_one(PageEditor).edited if self._multiline else self.query_one(LineEditor).text)
