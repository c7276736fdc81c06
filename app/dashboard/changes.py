"""The Changes tab: what the turns of the session on show did to the files, to comment on or take back."""

from collections.abc import Sequence
from typing import Literal

from rich.text import Text
from textual.binding import Binding

from ...backend.commands.changes import ListChanges, Redo, Undo
from ...backend.commands.review import Review
from ...backend.errors import ForedeckError
from ...backend.model import events
from ...backend.model.safe_text import one_line
from ...widgets.bars import Hint
from ...widgets.drawing.wording import plural
from ...widgets.review.change_list import ChangeList
from .desk import Desk
from .reverting import revert
from .reviewing import Reviewing


class ChangesTab(Reviewing):
    """Its subject is the session's id."""

    BINDINGS = [
        Binding("s", "send", "Send the comments as one prompt", id="changes.send"),
        Binding("u", "revert", "Revert the hunk; in the list, the file or turn", id="changes.revert"),
        Binding("U", "revert('file')", "Revert the file", id="changes.revert_file"),
        Binding("T", "revert('turn')", "Revert the turn", id="changes.revert_turn"),
        Binding("r", "redo", "Take back the latest revert", id="changes.redo"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, ChangeList)
        self._is_stale = self._is_loading = self._is_sending = False
        self._failure = ""
        self._listed: object = None

    def enter(self) -> None:
        self._is_stale = True
        self.redraw([])
        self.screen.set_focus(self.list)

    def redraw(self, news: list[events.Event]) -> None:
        session = self.desk.session
        if (session_id := session.id if session else "") != self._subject:
            self._subject, self._turns, self._is_stale, self._failure = session_id, None, True, ""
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
        hint, entry, waiting = self.desk.keymap.hint, self.list.entry, len(self._comments.of(self._subject))
        if not self.list.keys:
            return [hint("changes.redo", "redo") if self._subject else None, hint("back", "back")]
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

    def action_send(self) -> None:
        desk, session_id = self.desk, self._subject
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
        request = Undo(session=self._subject, turn=turn.id, file=files, hunk=hunks)
        self.desk.run(lambda: revert(self.desk, request))

    def action_redo(self) -> None:
        self.desk.run(lambda: revert(self.desk, Redo(session=self.desk.need_session().id)))

    async def _load(self, session_id: str) -> None:
        try:
            turns, failure = (await self.desk.backend.call(ListChanges(session=session_id))).items, ""
        except ForedeckError as error:
            turns, failure = [], error.message
        self._is_loading = False
        if session_id == self._subject:
            self._turns, self._failure = turns, failure
        self.desk.redraw()

    def _why_empty(self) -> str:
        name = self.desk.keymap.name
        if not self._subject:
            return f"No session is open. {name('new_session')} starts one."
        if self._turns is None:
            return "Loading…"
        return self._failure or f"No changes to review. {name('sessions_tab')} goes back to the conversation."


ChangesTab.KEY_SECTIONS = {**Reviewing.KEY_SECTIONS, "Changes": (ChangesTab,)}
