"""The Changes tab: what the turns of the session on show did to the files, to comment on or take back."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from ...backend.commands.changes import ListChanges, Redo, Review, Undo
from ...backend.errors import ForedeckError
from ...backend.model import events
from ...backend.model.changes import TurnChanges
from ...backend.model.comments import Comment
from ...backend.model.safe_text import one_line
from ...widgets.bars import Hint
from ...widgets.drawing.prose import text_parts
from ...widgets.drawing.wording import plural
from ...widgets.review.change_list import ChangeList, Entry, file_key
from ...widgets.review.diff_sheet import DiffSheet, turn_parts
from ...widgets.review.diff_view import DiffView
from ...widgets.rows import RowList
from .comments import Comments
from .desk import Desk
from .reverting import revert
from .tabs import Tab


class ChangesTab(Tab):
    BINDINGS = [
        Binding("right_square_bracket,J", "file(1)", "Next file", id="changes.next_file"),
        Binding("left_square_bracket,K", "file(-1)", "Previous file", id="changes.previous_file"),
        Binding("n", "hunk(1)", "Next hunk", id="changes.next_hunk"),
        Binding("p", "hunk(-1)", "Previous hunk", id="changes.previous_hunk"),
        Binding("c", "comment", "Write or edit a comment", id="changes.comment"),
        Binding("d,delete", "drop", "Drop the comment", id="changes.drop"),
        Binding("s", "send", "Send the comments as one prompt", id="changes.send"),
        Binding("u", "revert", "Revert the hunk; in the list, the file or turn", id="changes.revert"),
        Binding("U", "revert('file')", "Revert the file", id="changes.revert_file"),
        Binding("T", "revert('turn')", "Revert the turn", id="changes.revert_turn"),
        Binding("r", "redo", "Take back the latest revert", id="changes.redo"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.list, self.view = ChangeList(desk.window.palette, self._chosen), DiffView(desk.window.palette)
        self._comments = Comments(desk.backend.folders)
        self._session_id = ""
        self._turns: list[TurnChanges] | None = None
        self._is_stale = self._is_loading = self._is_sending = False
        self._failure = ""
        self._listed: object = None
        self._viewed: Entry | None = None
        try:
            self._comments.load()
        except (ForedeckError, OSError) as error:
            desk.complain(ForedeckError.of(error))

    @property
    def _is_in_diff(self) -> bool:
        """`has_focus` lags behind keys that come in a burst."""
        return self.screen.focused is self.view

    def compose(self) -> ComposeResult:
        yield from (self.list, self.view)

    def enter(self) -> None:
        self._is_stale = True
        self.redraw([])
        self.screen.set_focus(self.list)

    def back(self) -> bool:
        if was_in_diff := self._is_in_diff:
            self.screen.set_focus(self.list)
        return was_in_diff

    def redraw(self, news: list[events.Event]) -> None:
        session = self.desk.session
        if (session_id := session.id if session else "") != self._session_id:
            self._session_id, self._turns, self._is_stale, self._failure = session_id, None, True, ""
            self.list.point_at(None)
        if not self.display:
            return
        # An undo, from whichever window, leaves a notice.
        self._is_stale |= any(e.session_id == session_id and e.type in ("turn_ended", "notice") for e in news)
        if session and self._is_stale and not (self._is_loading or self.desk.lost):
            self._is_stale, self._is_loading = False, True
            self.run_worker(self._load(session_id))
        comments = self._comments.of(session_id)
        if (listed := (session and session.label, self._turns, comments, self._failure)) != self._listed:
            self._listed = listed
            self.list.border_title = Text(one_line(session.label) if session else "Changes")
            self.list.empty = self._why_empty()
            self.list.show(self._turns or [], comments)
            self.list.refresh()
            self.set_class(not self.list.keys, "-empty")
            if not self.list.keys and self._is_in_diff:
                self.screen.set_focus(self.list)
            self._show_entry()

    def hints(self) -> Sequence[Hint | None]:
        hint, entry, waiting = self.desk.keymap.hint, self.list.entry, len(self._comments.of(self._session_id))
        if not self.list.keys:
            return [hint("changes.redo", "redo") if self._session_id else None, hint("back", "back")]
        comment, in_diff = self._comment(), self._is_in_diff and entry.file
        reverts = "hunk" if in_diff and self.view.hunk else "file" if entry.file else "turn"
        return [
            hint("changes.send", f"send {waiting}", "accent") if waiting else None,
            None if self._is_in_diff else hint("list.open", "open"),
            hint("changes.comment", "edit" if comment else "comment") if entry.file or comment else None,
            hint("changes.drop", "drop") if comment else None,
            hint("changes.revert", f"revert {reverts}") if entry.turn else None,
            hint("changes.next_hunk", "hunk"),
            hint("changes.next_file", "file"),
            hint("changes.redo", "redo"),
            hint("back", "back"),
            hint("changes.revert_file", "revert file") if reverts == "hunk" else None,
            hint("changes.revert_turn", "revert turn") if entry.file else None,
        ]

    def action_file(self, step: int) -> bool:
        if key := self.list.next_file(step):
            self.list.point_at(key)
            self._show_entry()
        return bool(key)

    def action_hunk(self, step: int) -> None:
        view = self.view
        if self.list.keys:
            self.screen.set_focus(view)
        if not view.go_to_hunk(view.hunk + step) and self.action_file(step) and step < 0 and view.diff:
            view.go_to_hunk(len(view.diff.hunks))

    @on(DiffView.Chosen)
    def action_comment(self) -> None:
        (turn, file, _), session_id, old = self.list.entry, self._session_id, self._comment()
        comment = old or (turn and file and Comment(turn=turn.id, path=file.path, line=self._line(), text=""))

        async def write(comment: Comment) -> None:
            where = comment.path + f", line {abs(comment.line)}" * bool(comment.line)
            if (text := await self.desk.dialogs.ask_text(f"Comment on {where}", comment.text)) is None:
                return
            if text.strip():
                await self._comments.put(session_id, comment.model_copy(update={"text": text.strip()}))
            else:
                await self._comments.drop(session_id, [comment])
            self.desk.changed()

        if comment:
            self.desk.run(lambda: write(comment))

    def action_drop(self) -> None:
        async def drop(session_id: str, comment: Comment) -> None:
            await self._comments.drop(session_id, [comment])
            self.desk.changed()

        if comment := self._comment():
            self.desk.run(partial(drop, self._session_id, comment))

    def action_send(self) -> None:
        desk, session_id = self.desk, self._session_id
        comments = sorted(self._comments.of(session_id), key=lambda c: (c.path, abs(c.line)))

        async def send() -> None:
            try:
                await desk.call(Review(session=session_id, comment=[c.written for c in comments], no_wait=True))
                if self.display and self.screen is desk.window.screen:
                    desk.tabs.sessions()
                desk.window.notify(f"Sent {plural(len(comments), 'comment')}.")
                await self._comments.drop(session_id, comments)
            finally:
                self._is_sending = False

        if not comments:
            self.notify(f"There is no comment to send. {desk.keymap.name('changes.comment')} writes one.")
        elif not self._is_sending:
            self._is_sending = True
            desk.run(send)

    def action_revert(self, scope: Literal["file", "turn"] | None = None) -> None:
        turn, file, _ = self.list.entry
        if not turn or (scope == "file" and not file):
            return
        files = [file.path] if file and scope != "turn" else []
        hunks = [self.view.hunk] if files and not scope and self._is_in_diff and self.view.hunk else []
        request = Undo(session=self._session_id, turn=turn.id, file=files, hunk=hunks)
        self.desk.run(lambda: revert(self.desk, request))

    def action_redo(self) -> None:
        self.desk.run(lambda: revert(self.desk, Redo(session=self.desk.need_session().id)))

    @on(RowList.Moved)
    def _moved(self) -> None:
        self._show_entry()

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        turn, file, comment = self.list.entry
        self._show_entry()
        if comment and turn and file:
            self.list.point_at(file_key(turn.id, file.path))
            self._show_entry()
        self.screen.set_focus(self.view)

    def on_diff_view_moved(self) -> None:
        self.desk.changed()

    async def _load(self, session_id: str) -> None:
        try:
            turns, failure = (await self.desk.backend.call(ListChanges(session=session_id))).items, ""
        except ForedeckError as error:
            turns, failure = [], error.message
        self._is_loading = False
        if session_id == self._session_id:
            self._turns, self._failure = turns, failure
        self.desk.redraw()

    def _why_empty(self) -> str:
        name = self.desk.keymap.name
        if not self._session_id:
            return f"No session is open. {name('new_session')} starts one."
        if self._turns is None:
            return "Loading…"
        return self._failure or f"No changes to review. {name('sessions_tab')} goes back to the conversation."

    def _line(self) -> int:
        """From the list, a comment is on the file as a whole."""
        return self.view.line if self._is_in_diff else 0

    def _comment(self) -> Comment | None:
        turn, file, listed = self.list.entry
        if not (turn and file) or (listed and not self._is_in_diff):
            return listed
        place = (turn.id, file.path, self._line())
        return next((comment for comment in self._comments.of(self._session_id) if comment.place == place), None)

    def _show_entry(self) -> None:
        before, view = self._viewed, self.view
        turn, file, comment = self._viewed = self.list.entry
        if turn and file:
            said = {c.line: c.text for c in self._comments.of(self._session_id) if c.place[:2] == (turn.id, file.path)}
            other = self.desk.sessions.get(file.shared_with or "")
            sheet = DiffSheet(view.palette, file, said, other.label if other else file.shared_with or "")
            is_same = before and before.turn and before.file and (before.turn.id, before.file.path, before.file.patch)
            view.show_diff(sheet, keep_place=is_same == (turn.id, file.path, file.patch))
            if comment and not self._is_in_diff:
                view.go_to_line(comment.line)
        elif turn:
            view.show_text(turn_parts(turn))
        else:
            gone = "This change is no longer listed." if self._turns is not None else ""
            view.show_text(text_parts(comment.text if comment else "", mark="» ") + text_parts(gone, "muted"))
        path = file.path if file else comment and comment.path
        view.border_title = Text(" · ".join(filter(None, (one_line(path or ""), turn and f"turn {turn.id}"))))
        self.desk.changed()


ChangesTab.KEY_SECTIONS = {"Changes": (ChangesTab,), "Diff": (DiffView,)}
