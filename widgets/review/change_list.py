"""Turns with the files that they changed, the latest first, under the comments that wait to be sent."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from ...backend.model.changes import ChangedFile, TurnChanges
from ...backend.model.comments import Comment
from ...backend.model.safe_text import one_line
from ...themes.palette import Palette
from ..drawing.diff import change_counts
from ..drawing.wording import plural
from ..rows import Heading, RowList, spread

_STATUS = {"added": ("A", "good"), "modified": ("M", "busy"), "deleted": ("D", "bad")}


class Entry(NamedTuple):
    """A turn, a file of it, or a comment. A comment has neither of the others once its change has been reverted."""

    turn: TurnChanges | None
    file: ChangedFile | None = None
    comment: Comment | None = None


class ChangeList(RowList):
    BELOW_COMMENTS = "Turns"

    def __init__(self, palette: Palette, on_chosen: Callable[[], None]) -> None:
        """`on_chosen` is called at once: a message would come after the keys behind it."""
        super().__init__(palette)
        self.entries: dict[str, Entry] = {}
        self._when_chosen = on_chosen

    def action_choose(self) -> None:
        if self.keys:
            self._when_chosen()

    @property
    def entry(self) -> Entry:
        return self.entries.get(self.cursor or "", Entry(None))

    def show(self, turns: Sequence[TurnChanges], comments: Sequence[Comment]) -> None:
        """If the row under the cursor has gone, the cursor goes to a file near where it was."""
        changes: dict[str, Entry] = {}
        for turn in reversed(turns):
            changes[str(turn.id)] = Entry(turn)
            changes |= {file_key(turn.id, file.path): Entry(turn, file) for file in turn.files}
        remarks = {
            f"comment {c.place}": changes.get(file_key(c.turn, c.path), Entry(None))._replace(comment=c)
            for c in comments
        }
        place = self.keys.index(self.cursor) if self.cursor in self.keys else len(self.keys)
        near = [*self.keys[place:], *reversed(self.keys[:place])] if self.cursor else []
        self.entries = remarks | changes
        waiting = Heading(f"{plural(len(remarks), 'comment')} to send")
        above = [waiting, *remarks, Heading(self.BELOW_COMMENTS)] if remarks else []
        self.set_rows([*above, *changes])
        if self.cursor not in self.entries:
            files = (key for key in (*near, *changes) if key in changes and changes[key].file)
            self.point_at(next(files, next(iter(self.keys), None)))

    def next_file(self, step: int) -> str | None:
        onward = self.keys[self.keys.index(self.cursor) :: step][1:] if self.cursor in self.keys else []
        return next((key for key in onward if self.entries[key].file and not self.entries[key].comment), None)

    def draw(self, key: str, part: int, width: int) -> Text:
        (turn, file, comment), style = self.entries[key], self.palette.style
        if comment:
            where = comment.path.rpartition("/")[2] + f":{abs(comment.line)}" * bool(comment.line)
            said = (f" {one_line(comment.text[:width])}", style("quiet"))
            return Text.assemble(("» ", style("accent")), one_line(where), said)
        if file:
            return self._file(file, width)
        assert turn
        title = Text.assemble((f"Turn {turn.id}", "bold"), (f" {one_line(turn.prompt)}", style("quiet")))
        uncovered = (f"{len(turn.not_covered)} not covered" * bool(turn.not_covered), style("attention"))
        return spread(
            title,
            Text.assemble(uncovered, *change_counts([file for file in turn.files if file.patch], self.palette)),
            width,
        )

    def _file(self, file: ChangedFile, width: int) -> Text:
        style, (letter, tone) = self.palette.style, _STATUS[file.status]
        doubts = " ".join(["unnamed"] * (not file.named) + ["shared"] * bool(file.shared_with))
        size = (
            change_counts([file], self.palette)
            if file.patch
            else [(f"  {file.note or ('cut' if file.is_cut else 'empty')}", style("quiet"))]
        )
        right, path = Text.assemble((doubts, style("attention")), *size), one_line(file.path)
        if len(path) > (room := max(width - right.cell_len - 4, 2)):  # The end of a path says the most.
            path = "…" + path[1 - room :]
        return spread(Text.assemble(" ", (letter, style(tone)), " ", path), right, width)


def file_key(turn: int | None, path: str) -> str:
    return f"{turn}/{path}"
