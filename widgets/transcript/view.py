"""The transcript of one session. It is painted before the backend has loaded, so what draws blocks is imported late."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.message import Message

from ...backend.model.safe_text import one_line
from ...themes.palette import Palette
from ..drawing.lines import Run, shortened
from ..drawing.prose import text_parts
from .frame import Mark
from .pager import Pager
from .sheet import Place, Row, Sheet
from .window import Window

if TYPE_CHECKING:
    from ...backend.model.views import Transcript
    from .search import Hit, Search
    from .session_sheet import SessionSheet

_NEAR_BLOCKS = 20
_ASK_AGAIN_SECONDS = 5
_REMEMBERED_SESSIONS = 200


class TranscriptView(Pager):
    DEFAULT_CSS = "TranscriptView { width: 1fr; height: 1fr; }"
    BINDINGS = [
        Binding("k,left", "step(-1)", "Previous block", show=False, id="transcript.previous_block"),
        Binding("j,right", "step(1)", "Next block", show=False, id="transcript.next_block"),
        Binding("K", "step(-1, 'user')", "Previous prompt", show=False, id="transcript.previous_prompt"),
        Binding("J", "step(1, 'user')", "Next prompt", show=False, id="transcript.next_prompt"),
        Binding("enter,space", "fold", "Open or fold", id="transcript.fold"),
        Binding("c", "copy", "Copy", id="transcript.copy"),
        Binding("slash", "ask_find", "Find", key_display="/", id="transcript.find"),
        Binding("n", "find_again(True)", "Earlier match", id="transcript.find_earlier"),
        Binding("N", "find_again(False)", "Later match", id="transcript.find_later"),
        Binding("escape", "clear", "Clear the search or selection", show=False, id="transcript.clear"),
    ]
    frame_seconds = 0.05
    """Changes that come sooner than this after a paint wait for the next."""

    @dataclass
    class WantsEarlier(Message):
        """Prepend a page to the transcript, then call `prepended`."""

        view: "TranscriptView"
        transcript: "Transcript"

        @property
        def control(self) -> "TranscriptView":
            return self.view

    def __init__(self, palette: Palette, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(palette, id=id, classes=classes)
        self.cursor: int | None = None
        """The block that keys act on."""
        self._session: SessionSheet | None = None
        self._empty = ""
        self._left: OrderedDict[str, tuple[Place | None, set[int]]] = OrderedDict()
        self._search: Search | None = None
        self._found: dict[Place, list[Mark]] = {}
        self._asked_before: int | None = None
        self._when_prepended: Callable[[], None] | None = None
        self._painted_at = self._asked_at = 0.0
        self._paint_due = False

    @property
    def transcript(self) -> "Transcript | None":
        return self._session.transcript if self._session else None

    @property
    def following(self) -> bool:
        """Whether it keeps to the end as the transcript grows."""
        return self.window.top is None

    def show(self, transcript: "Transcript | None", empty: str = "") -> None:
        """`empty` is shown while there is no block. A session that was shown before comes back as it was left."""
        if transcript is self.transcript and empty == self._empty:
            return
        self._empty, top = empty, self.window.top
        if transcript is not self.transcript:
            self._end_search()
            if self._session:
                self._left[self._session.transcript.session_id] = (top, self._session.opened)
            top, opened = self._left.pop(transcript.session_id if transcript else "", (None, set[int]()))
            if len(self._left) > _REMEMBERED_SESSIONS:
                self._left.popitem(last=False)
            self.cursor = self.selection = self._asked_before = self._when_prepended = self._session = None
            if transcript:
                from .session_sheet import SessionSheet

                self._session = SessionSheet(self.palette, transcript, opened)
        self._open_window(top)
        self.repaint()

    def changed(self, block_ids: Iterable[int]) -> None:
        if self._paint_due or not list(block_ids):
            return
        wait = self._painted_at + self.frame_seconds - monotonic()
        self._paint_due = True
        if wait > 0 and self.is_mounted:
            self.set_timer(wait, self._paint_changes)
        elif not self.call_later(self._paint_changes):
            self._paint_due = False

    def set_plan_aside(self, block: int | None) -> None:
        if self._session and self._session.set_plan_aside(block):
            self.repaint()

    def prepended(self) -> None:
        resume, self._when_prepended = self._when_prepended, None
        if resume and self._session and self._session.blocks.start != self._asked_before:
            resume()
        self._paint_changes()

    def find(self, text: str) -> None:
        """Go to the latest match that is not below the view. An empty text ends the search."""
        from .search import Hit, Search

        self._end_search()
        if self._session and text.strip():
            self._search = Search(text)
            self.window.look()
            below = self.window.more_below and self.window.rows[-1].place
            self._seek(Hit(below, self.size.width) if below else Hit(Place(self._session.blocks.stop), 0), back=True)
        self.repaint()

    def open_at(self, block: int, text: str = "") -> None:
        """Go to a block that the transcript holds, and to the text in it if that shows as it was written."""
        from .search import Hit, Search

        self._end_search()
        if not (session := self._session) or block not in session.blocks:
            return
        self.cursor, self.selection, place = block, None, Place(block, 1)
        search = Search(text)
        if text.strip() and search.enter(session, block, Hit(Place(block), 0), back=False) and search.hit:
            self._search, place = search, search.hit.place
        self.window.reveal(place, above=max(self.window.height // 3, 2))
        self.refresh_bindings()
        self.repaint()

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "clear":
            return bool(self._search or self.selection)
        return bool(self._search) if action == "find_again" else True

    def action_step(self, by: int, kind: str = "") -> None:
        session, rows = self._session, self.window.rows
        if not session or not session.blocks or not rows:
            return
        in_view = self.cursor if self._cursor_in_view() else None
        start = rows[0 if by > 0 else -1].place.block if in_view is None else in_view + by
        self._move_cursor(session, start, by, kind)

    def action_fold(self) -> None:
        if not self._cursor_in_view():
            self.action_step(-1)
        if self._session and self.cursor is not None:
            self._session.opened ^= {self.cursor}
            self.selection = None
            self.window.hold()
            self.window.reveal(Place(self.cursor, 1), above=self.window.height // 3)
            self.moved()

    def action_copy(self) -> None:
        from ..drawing.block_source import block_source

        if not (self.selection or self._cursor_in_view()):
            self.action_step(-1)
        if self.selection:
            self.copy(self.selected_text)
        elif self._session and self.cursor is not None:
            self.copy(block_source(self._session.block(self.cursor)))

    def action_ask_find(self) -> None:
        from ..dialogs.text import TextDialog

        dialog = TextDialog("Find in the session", self._search.text if self._search else "")
        self.app.push_screen(dialog, lambda text: None if text is None else self.find(text))

    def action_find_again(self, back: bool) -> None:
        if self._search and self._search.hit:
            self._seek(self._search.hit, back=back)

    def action_clear(self) -> None:
        self._search = self._when_prepended = self.selection = None
        self.refresh_bindings()
        self.repaint()

    # The pager's hooks

    def moved(self) -> None:
        self._when_prepended = None
        top = self.window.top
        if not self.window.more_below and not (top and top.block < self.window.sheet.blocks.start):
            self.window.top = None
        self.repaint()

    def action_lines(self, count: int) -> None:
        if self.window.rows and (count < 0 or self.window.more_below):
            self.window.scroll(count)
        self.moved()

    def clicked(self, row: Row, column: int) -> None:
        if self._session and row.place.part and row.place.block in self._session.blocks:
            self.cursor = row.place.block
            kind, opened = self._session.block(self.cursor).kind, self.cursor in self._session.opened
            if kind != "message" and (not opened or row.place[1:] == (1, 0)):
                self.action_fold()
            self.repaint()

    def cursor_mark(self, row: Row) -> Run:
        shown = row.place.block == self.cursor and row.place.part and self.has_focus
        return ("▌", self.palette.style("accent")) if shown else (" ", "")

    def marks(self, row: Row) -> list[Mark]:
        return self._found.get(row.place, [])

    def status(self) -> str:
        if not self._search:
            return ""
        text = shortened(one_line(self._search.text), 24)
        state = "searching…" if self._when_prepended else "n earlier · N later" if self._search.hit else "no match"
        return f"/ {text} · {state}"

    def looked(self) -> None:
        session, rows, self._found = self._session, self.window.rows, {}
        if not session or session is not self.window.sheet:
            return
        if self._search:
            self._found = self._search.marks(session, rows)
        if not rows or rows[0].place.block < session.blocks.start + _NEAR_BLOCKS:
            self._ask_earlier()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.repaint()

    def _paint_changes(self) -> None:
        self._paint_due = False
        if self._session and self._session.blocks and self.window.sheet is not self._session:
            self._open_window(None)
        if self._session and self.following and not (self.selection or self._search):
            self._session.transcript.trim()
            self.cursor = self.cursor if self.cursor in self._session.blocks else None
        self.repaint()
        self._painted_at = monotonic()  # Counted from the end, so that even slow frames leave time for keys.

    def _open_window(self, top: Place | None) -> None:
        has_blocks = self._session and self._session.blocks.stop
        sheet = self._session if self._session and has_blocks else Sheet(self.palette, text_parts(self._empty, "muted"))
        sheet.fit(self.window.sheet.width, self.palette)
        self.window, height = Window(sheet, top), self.window.height
        self.window.height = height

    def _ask_earlier(self, then: Callable[[], None] | None = None) -> None:
        if self._session and (start := self._session.blocks.start):
            self._when_prepended = then or self._when_prepended
            if start != self._asked_before or monotonic() > self._asked_at + _ASK_AGAIN_SECONDS:
                self._asked_before, self._asked_at = start, monotonic()
                self.post_message(self.WantsEarlier(self, self._session.transcript))

    def _cursor_in_view(self) -> bool:
        return any(row.place.block == self.cursor and row.place.part for row in self.window.rows)

    def _move_cursor(self, session: "SessionSheet", block: int, by: int, kind: str) -> None:
        while block in session.blocks:
            if kind in ("", session.block(block).kind) and any(map(session.lines, session.parts(block)[1:])):
                self.cursor, self.selection = block, None
                self.window.reveal(Place(block, 1), above=1 if by < 0 or kind else self.window.height // 2)
                self.moved()
                return
            block += by
        if by < 0:
            self._ask_earlier(partial(self._move_cursor, session, block, by, kind))
        else:
            self.action_last()

    def _seek(self, start: "Hit", *, back: bool, wrapped: bool = False) -> None:
        from .search import Hit

        session, search = self._session, self._search
        if not (session and search):
            return
        self.refresh_bindings()
        if search.step(session, start, back=back) and search.hit:
            self.cursor, self.selection = search.hit.place.block, None
            self.window.reveal(search.hit.place, above=self.window.height // 2)
            self.moved()
        elif back and session.blocks.start:
            searched = min(start, Hit(Place(session.blocks.start), 0))
            self._ask_earlier(partial(self._seek, searched, back=True, wrapped=wrapped))
        elif back and not wrapped:
            self._seek(Hit(Place(session.blocks.stop), 0), back=True, wrapped=True)
        elif not back:
            self.notify("There is no later match.", timeout=1.5, markup=False)
        self.repaint()

    def _end_search(self) -> None:
        if self._search and self._session:
            self._search.close(self._session)
        self._search = self._when_prepended = None
