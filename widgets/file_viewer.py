"""One file, to read. Only the lines in view are coloured and drawn."""

from bisect import bisect_right
from dataclasses import dataclass

from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from ..backend.model.files import FileText
from ..backend.model.safe_text import one_line
from ..themes.palette import Palette
from .dialogs.text import TextDialog
from .drawing.excerpts import file_size
from .drawing.lines import shortened
from .drawing.parts import NOTHING, Part
from .drawing.prose import text_parts
from .drawing.source import source_parts
from .drawing.syntax import language_of
from .transcript.frame import Mark
from .transcript.pager import Pager
from .transcript.search import Hit, Search
from .transcript.sheet import Place, Row, Sheet

_START = Hit(Place(0), 0)
_END = Hit(Place(1), 0)


class FileViewer(Pager):
    DEFAULT_CSS = "FileViewer { width: 1fr; height: 1fr; }"
    BINDINGS = [
        Binding("k", "lines(-1)", "Scroll up", show=False, id="file.up"),
        Binding("j", "lines(1)", "Scroll down", show=False, id="file.down"),
        Binding("slash", "ask_find", "Find", key_display="/", id="file.find"),
        Binding("n", "find_again(False)", "Next match", id="file.find_next"),
        Binding("N", "find_again(True)", "Previous match", id="file.find_previous"),
        Binding("colon", "ask_line", "Go to a line", key_display=":", id="file.line"),
        Binding("escape", "clear", "Clear the search or selection", show=False, id="file.clear"),
    ]

    @dataclass
    class WantsLine(Message):
        """The line is outside the part of the file that the viewer was given."""

        path: str
        line: int

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self.file: FileText | None = None
        self._starts: list[int] = []
        self._search: Search | None = None
        self._found: dict[Place, list[Mark]] = {}

    def show(self, file: FileText) -> None:
        """The file that is on show already keeps its place."""
        if file == self.file:
            return
        is_same = self.file and (self.file.id, self.file.line) == (file.id, file.line)
        numbered = source_parts(file.text, language_of(file.id), file.line) if file.text else {}
        parts = [NOTHING, *numbered.values(), *text_parts(_remark(file), "muted")]
        self._put(parts, file.id, self.window.top if is_same else None)
        self.file, self._starts, self.border_subtitle = file, list(numbered), file_size(file.size)

    def show_remark(self, remark: str, title: str = "") -> None:
        self.file, self._starts, self.border_subtitle = None, [], ""
        self._put(text_parts(remark, "muted"), title, None)

    def find(self, text: str) -> None:
        self._search = Search(text) if text.strip() else None
        self._seek(Hit(self.window.rows[0].place, -1) if self.window.rows else _START, back=False)

    def go_to_line(self, line: int) -> None:
        if not (file := self.file) or line < 1:
            return
        if line < file.line or (file.next_line and line >= file.next_line):
            self.post_message(self.WantsLine(file.id, line))
        elif part := bisect_right(self._starts, line):
            drawn = self.window.sheet.lines(self.window.sheet.parts(0)[part])
            firsts = [at for at, row in enumerate(drawn) if row.glue == "\n"]
            self.go_to(Place(0, part, firsts[min(line - self._starts[part - 1], len(firsts) - 1)]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "clear":
            return bool(self._search or self.selection)
        return bool(self._search) if action == "find_again" else True

    def action_ask_find(self) -> None:
        dialog = TextDialog("Find in the file", self._search.text if self._search else "")
        self.app.push_screen(dialog, lambda text: None if text is None else self.find(text))

    def action_ask_line(self) -> None:
        def go(typed: str | None) -> None:
            if (digits := (typed or "").strip().replace(",", "")[:15]).isdecimal():
                self.go_to_line(int(digits))

        self.app.push_screen(TextDialog("Go to line"), go)

    def action_find_again(self, back: bool) -> None:
        if self._search and self._search.hit:
            self._seek(self._search.hit, back=back)

    def action_clear(self) -> None:
        self.selection = None
        self.find("")

    def marks(self, row: Row) -> list[Mark]:
        return self._found.get(row.place, [])

    def status(self) -> str:
        if not self._search:
            return ""
        is_part = self.file and (self.file.next_line or self.file.line > 1)
        state = "n next · N previous" if self._search.hit else "no match in this part" if is_part else "no match"
        return f"/ {shortened(one_line(self._search.text), 24)} · {state}"

    def looked(self) -> None:
        self._found = self._search.marks(self.window.sheet, self.window.rows) if self._search else {}

    def _put(self, parts: list[Part], title: str, top: Place | None) -> None:
        sheet = Sheet(self.palette, parts)
        sheet.fit(self.window.sheet.width, self.palette)
        self.window.sheet, self.window.top, self.selection = sheet, top or Place(0), None
        self._search = self._search if top else None
        self.border_title = Content(one_line(title))
        self.repaint()

    def _seek(self, start: Hit, *, back: bool) -> None:
        if search := self._search:
            starts = (start, _END if back else _START)  # Past the last match comes the first.
            hits = (hit for origin in starts for hit in search.hits(self.window.sheet, 0, origin, back))
            if hit := next(hits, None):
                search.hit = hit
                self.window.reveal(hit.place, above=self.window.height // 2)
        self.refresh_bindings()
        self.repaint()


def _remark(file: FileText) -> str:
    if file.binary:
        return "A binary file."
    if not file.text:
        return "The file is empty." if file.line == 1 else f"The file has no line {file.line:,}."
    cut = (
        f"Only the start of each very long line is shown, such as line {file.cut_lines[0]:,}." if file.cut_lines else ""
    )
    more = f"The file goes on. Go to line {file.next_line:,} for more." if file.next_line else ""
    return f"{cut} {more}".strip()
