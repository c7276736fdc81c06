import asyncio
from collections.abc import Awaitable, Callable, Iterable

from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from ...backend.errors import ForedeckError
from ...backend.model.safe_text import one_line
from ...backend.model.search import Found, Hit
from ...themes.palette import Palette
from ..drawing.excerpts import excerpt_text
from ..drawing.wording import age
from ..rows import RowList, spread
from .base import Dialog
from .editors import LineEditor

_NEAR_END = 20


class HitList(RowList, can_focus=False):
    ROW_HEIGHT = 2

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self.hits: dict[str, Hit] = {}

    def show(self, hits: Iterable[Hit], empty: str) -> None:
        self.hits, self.empty = {str(hit.id): hit for hit in hits}, empty
        self.set_rows(list(self.hits))
        self.point_at(self.neighbour(0))

    def draw(self, key: str, part: int, width: int) -> Text:
        hit = self.hits[key]
        if part:
            return Text.assemble(
                "  ", excerpt_text(hit, f"bold underline {self.palette.style('attention')}", width - 2)
            )
        about = Text(f"{hit.kind} · turn {hit.turn} · {age(hit.at)}", self.palette.style("quiet"))
        return spread(Text.assemble((one_line(hit.session_label), "bold")), about, width)


class SearchDialog(Dialog[Hit]):
    """Hits that follow what is typed. `search(text, before)` gives a page of them."""

    DEFAULT_CSS = """
    SearchDialog > #frame { width: 110; height: 36; }
    SearchDialog LineEditor { margin-bottom: 1; }
    SearchDialog HitList { height: 1fr; background: $background; }
    """
    BINDINGS = [
        Binding("up,ctrl+p", "move('step(-1)')", "Previous", show=False, id="search.previous"),
        Binding("down,ctrl+n", "move('step(1)')", "Next", show=False, id="search.next"),
        Binding("pageup", "move('page(-1)')", "Page up", show=False, id="search.page_up"),
        Binding("pagedown", "move('page(1)')", "Page down", show=False, id="search.page_down"),
    ]
    AUTO_FOCUS = "LineEditor"
    KEYS = "↑↓ move · enter open · esc cancel"

    def __init__(self, palette: Palette, search: Callable[[str, int | None], Awaitable[Found]], text: str = "") -> None:
        super().__init__("Search all sessions")
        self.editor = LineEditor(text, "A word from a prompt, a message, a command or a file's name")
        self._list = HitList(palette)
        self._search = search
        self._answered: str | None = None
        self._next: int | None = None
        self._accepted = False
        self._wanted = asyncio.Event()

    def contents(self) -> Iterable[Widget]:
        return self.editor, self._list

    def on_mount(self) -> None:
        self.run_worker(self._keep_answered)
        self.watch(self._list, "scroll_y", self._wanted.set)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._wanted.set()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_accept()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        self.finish(self._list.hits.get(event.key))

    async def action_move(self, how: str) -> None:
        await self._list.run_action(how)

    def action_accept(self) -> None:
        """An Enter that comes before the answer is for that answer, not for the one on the screen."""
        self._accepted = self._answered != self.editor.text
        if not self._accepted and (hit := self._list.hits.get(self._list.cursor or "")):
            self.finish(hit)

    async def _keep_answered(self) -> None:
        """One search at a time, and always for the latest text."""
        rows = self._list
        while True:
            self._wanted.clear()
            if (text := self.editor.text) != self._answered:
                await self._ask(text, None)
            elif self._next and rows.max_scroll_y - rows.scroll_y < _NEAR_END:
                await self._ask(text, self._next)
            if self._accepted:
                self.action_accept()
            await self._wanted.wait()

    async def _ask(self, text: str, before: int | None) -> None:
        rows, found, empty = self._list, Found(items=[]), ""
        if text.strip():
            try:
                found, empty = await self._search(text, before), "Nothing matches."
            except ForedeckError as error:
                empty = error.message
        if not before:
            rows.cursor = None
        self._answered, self._next = text, found.next
        rows.show([*(rows.hits.values() if before else ()), *found.items], empty)
