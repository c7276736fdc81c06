"""A list of changed files beside a diff, with comments on its lines. Turns and tasks are reviewed in it."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from ...backend.errors import ForedeckError
from ...backend.model.changes import TurnChanges
from ...backend.model.comments import Comment
from ...backend.model.safe_text import one_line
from ...widgets.drawing.parts import Part
from ...widgets.drawing.prose import text_parts
from ...widgets.review.change_list import ChangeList, Entry, file_key
from ...widgets.review.diff_sheet import DiffSheet, turn_parts
from ...widgets.review.diff_view import DiffView
from ...widgets.rows import RowList
from .comments import Comments
from .desk import Desk
from .tabs import Tab


class Reviewing(Tab):
    BINDINGS = [
        Binding("right_square_bracket,J", "file(1)", "Next file", id="changes.next_file"),
        Binding("left_square_bracket,K", "file(-1)", "Previous file", id="changes.previous_file"),
        Binding("n", "hunk(1)", "Next hunk", id="changes.next_hunk"),
        Binding("p", "hunk(-1)", "Previous hunk", id="changes.previous_hunk"),
        Binding("c", "comment", "Write or edit a comment", id="changes.comment"),
        Binding("d,delete", "drop", "Drop the comment", id="changes.drop"),
    ]

    def __init__(self, desk: Desk, list_class: type[ChangeList]) -> None:
        super().__init__(desk)
        self.list, self.view = list_class(desk.window.palette, self._chosen), DiffView(desk.window.palette)
        self._comments = Comments(desk.backend.folders)
        self._subject = ""
        """What the comments are kept under."""
        self._turns: list[TurnChanges] | None = None
        self._viewed: Entry | None = None
        try:
            self._comments.load()
        except (ForedeckError, OSError) as error:
            desk.complain(ForedeckError.of(error))

    @property
    def _is_in_diff(self) -> bool:
        """`has_focus` lags behind keys that come in a burst."""
        return self.desk.frame.focused is self.view

    def compose(self) -> ComposeResult:
        yield from (self.list, self.view)

    def back(self) -> bool:
        if was_in_diff := self._is_in_diff:
            self.screen.set_focus(self.list)
        return was_in_diff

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
        (turn, file, _), subject, old = self.list.entry, self._subject, self._comment()
        comment = old or (turn and file and Comment(turn=turn.id, path=file.path, line=self._line(), text=""))

        async def write(comment: Comment) -> None:
            where = comment.path + f", line {abs(comment.line)}" * bool(comment.line)
            if (text := await self.desk.dialogs.ask_text(f"Comment on {where}", comment.text)) is None:
                return
            if text.strip():
                await self._comments.put(subject, comment.model_copy(update={"text": text.strip()}))
            else:
                await self._comments.drop(subject, [comment])
            self.desk.changed()

        if comment:
            self.desk.run(lambda: write(comment))

    def action_drop(self) -> None:
        async def drop(subject: str, comment: Comment) -> None:
            await self._comments.drop(subject, [comment])
            self.desk.changed()

        if comment := self._comment():
            self.desk.run(partial(drop, self._subject, comment))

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

    def _parts_of(self, turn: TurnChanges) -> Sequence[Part]:
        return turn_parts(turn)

    def _name_of(self, turn: TurnChanges) -> str:
        return f"turn {turn.id}"

    def _line(self) -> int:
        """From the list, a comment is on the file as a whole."""
        return self.view.line if self._is_in_diff else 0

    def _comment(self) -> Comment | None:
        turn, file, listed = self.list.entry
        if not (turn and file) or (listed and not self._is_in_diff):
            return listed
        place = (turn.id, file.path, self._line())
        return next((comment for comment in self._comments.of(self._subject) if comment.place == place), None)

    def _show_entry(self) -> None:
        before, view = self._viewed, self.view
        turn, file, comment = self._viewed = self.list.entry
        if turn and file:
            said = {c.line: c.text for c in self._comments.of(self._subject) if c.place[:2] == (turn.id, file.path)}
            other = self.desk.sessions.get(file.shared_with or "")
            sheet = DiffSheet(view.palette, file, said, other.label if other else file.shared_with or "")
            is_same = before and before.turn and before.file and (before.turn.id, before.file.path, before.file.patch)
            view.show_diff(sheet, keep_place=is_same == (turn.id, file.path, file.patch))
            if comment and not self._is_in_diff:
                view.go_to_line(comment.line)
        elif turn:
            view.show_text(self._parts_of(turn))
        else:
            gone = "This change is no longer listed." if self._turns is not None else ""
            view.show_text(text_parts(comment.text if comment else "", mark="» ") + text_parts(gone, "muted"))
        path = file.path if file else comment and comment.path
        view.border_title = Text(" · ".join(filter(None, (one_line(path or ""), turn and self._name_of(turn)))))
        self.desk.changed()


Reviewing.KEY_SECTIONS = {"Changes, or a task's diff": (Reviewing,), "Diff": (DiffView,)}
