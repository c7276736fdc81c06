"""One task of the board: all about it, and its diff to comment on."""

from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.task_review import DiffTask, TaskDiff
from ....backend.commands.tasks import TaskStory, TraceTask
from ....backend.errors import ForedeckError
from ....backend.model.board import Card
from ....backend.model.changes import TurnChanges
from ....backend.model.comments import Comment
from ....backend.model.events import Event
from ....backend.model.phrases import headline, some
from ....backend.model.safe_text import one_line
from ....widgets.bars import Hint
from ....widgets.board.cards import Seen
from ....widgets.board.story import TaskFiles, as_turn, story_parts
from ....widgets.drawing.parts import Part
from ....widgets.drawing.prose import text_parts
from ..desk import Desk
from ..drafts import OF_A_TASK
from ..reviewing import Reviewing
from .feed import BoardFeed


class TaskPage(Reviewing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, TaskFiles)
        self.card: Card | None = None
        self.diff: TaskDiff | None = None
        self.trouble = ""
        """What stands in the way of a merge, or of showing the diff."""
        self._feed = BoardFeed(desk)
        self._story: TaskStory | None = None
        self._is_stale = self._is_loading = self._is_new = False
        self._listed: object = None

    def open(self, feed: BoardFeed, card: Card) -> None:
        self._feed, self.card, self._subject = feed, card, _subject(card)
        self._story = self.diff = self._listed = None
        self.trouble, self.display, self._is_new = "", True, True
        self.list.point_at(None)
        self.enter()

    def enter(self) -> None:
        self.reload()
        self.redraw([])
        self.screen.set_focus(self.list)

    def reload(self) -> None:
        self._is_stale = True
        self.desk.changed()

    def comments_on(self, card: Card) -> list[Comment]:
        return self._comments.of(_subject(card))

    async def drop_comments(self, card: Card, comments: Sequence[Comment]) -> None:
        if comments:
            await self._comments.drop(_subject(card), comments)

    def redraw(self, news: list[Event]) -> None:
        if not (before := self.card):
            return
        card = self.card = self._feed.cards.get(before.id, before)
        session = card.work and card.work.session
        self._is_stale |= (card.updated_at, card.blockers) != (before.updated_at, before.blockers)
        self._is_stale |= any(event.session_id == session and event.type == "turn_ended" for event in news)
        if self._is_stale and not (self._is_loading or self.desk.lost):
            self._is_stale, self._is_loading = False, True
            self.run_worker(self._load(card, self._subject))
        comments = self._comments.of(self._subject)
        badge = Seen(card, self.desk.sessions.get(session or "")).badge
        if (listed := (card.updated_at, badge, self._story, self.diff, self.trouble, comments)) != self._listed:
            self._listed = listed
            self._turns = [as_turn(card, self.diff.files if self.diff else [])]
            self.list.border_title = Text(one_line(f"Task {card.id} · {headline(card.description)}"))
            self.list.border_subtitle = Text(f"{badge.mark} {badge.word}", self.list.palette.style(badge.tone))
            self.list.show(self._turns, comments)
            if self._is_new:  # A review starts at its first file, once there are files.
                self._is_new = self.diff is None
                self.list.point_at(str(self._turns[0].id))
                if card.in_column == "review" and not self._is_in_diff:
                    self.action_file(1)
            self.list.refresh()
            self._show_entry()

    def hints(self) -> Sequence[Hint | None]:
        hint, entry, comment = self.desk.keymap.hint, self.list.entry, self._comment()
        has_files = bool(self.diff and self.diff.files)
        return [
            None if self._is_in_diff else hint("list.open", "lines" if entry.file else "scroll"),
            hint("changes.comment", "edit" if comment else "comment") if entry.file or comment else None,
            hint("changes.drop", "drop") if comment else None,
            hint("changes.next_hunk", "hunk") if has_files else None,
            hint("changes.next_file", "file") if has_files else None,
        ]

    def _parts_of(self, turn: TurnChanges) -> Sequence[Part]:
        story = self._story
        told = story_parts(story.card, story.trail) if story else story_parts(self.card) if self.card else []
        return [*text_parts(self.trouble, "attention", mark="! "), *told]

    def _name_of(self, turn: TurnChanges) -> str:
        return "" if self.list.entry.file else "Details"

    async def _load(self, card: Card, subject: str) -> None:
        call, vault, story, diff = self.desk.backend.call, self._feed.vault, self._story, None
        try:
            story = await call(TraceTask(id=card.id, vault=vault))
            diff = await call(DiffTask(id=card.id, vault=vault))
            trouble = bool(diff.conflicts) * f"It conflicts with {diff.base} in {some(diff.conflicts, 10)}."
        except ForedeckError as error:
            trouble = error.message
        self._is_loading = False
        if subject == self._subject:
            self._story, self.diff, self.trouble = story, diff, trouble
            if story and card.id not in self._feed.cards:
                self.card = story.card
        self.desk.redraw()


def _subject(card: Card) -> str:
    """Every board has a task 1, so the id is not enough."""
    return f"{OF_A_TASK}{card.id} {card.created_at.timestamp()}"
