"""The keys that the Board tab offers at each moment, the likeliest first."""

from ....backend.errors import Code
from ....backend.model.board import Card, Column
from ....widgets.bars import Hint
from ..desk import Desk
from .feed import BoardFeed
from .overview import BoardOverview
from .task_page import TaskPage

VERBS: dict[str, tuple[Column, ...]] = {
    "merge": ("review",),
    "retry": ("failed",),
    "send_back": ("review", "failed"),
    "edit": ("pending", "failed"),
    "cancel": ("pending", "doing", "review"),
}
"""The columns in which each key is offered."""


def board_hints(
    desk: Desk, feed: BoardFeed, overview: BoardOverview, page: TaskPage, card: Card | None
) -> list[Hint | None]:
    hint = desk.keymap.hint
    back = hint("back", "back")
    if desk.frame.focused is overview.entry:
        return [Hint("enter", "add"), hint("board.more", "role, priority, after, check"), back]
    if desk.frame.focused is overview.filter:
        return [Hint("enter", "keep"), hint("back", "clear")]
    if feed.failure and not page.display:
        is_untrusted = feed.failure.code == Code.WORKSPACE_UNTRUSTED
        return [hint("diff.comment", "review and trust" if is_untrusted else "try again", "accent"), back]
    starts = [hint("board.worker", "start worker"), hint("board.team", "start team")]
    if desk.frame.focused is overview.crew:
        hand = overview.crew.hand
        opens = hint("workers.open", "log" if hand.worker else "start") if hand else None
        return [opens, hint("workers.stop", "stop") if hand and hand.worker else None, *starts, back]
    verbs = {v: hint(f"board.{v}", v.replace("_", " ")) for v in VERBS if card and card.in_column in VERBS[v]}
    if card and "send_back" in verbs and (comments := page.comments_on(card)):
        verbs["send_back"] = hint("board.send_back", f"send back {len(comments)}", "accent")
    cancel = verbs.pop("cancel", None)
    session = hint("board.session", "session") if card and card.work and card.work.session else None
    if page.display:
        return [*verbs.values(), *page.hints(), back, session, cancel]
    if (seen := overview.lanes.seen) and seen.needs_person:
        opens = hint("list.open", "answer", "attention")
    else:
        opens = hint("list.open", "review" if card.in_column == "review" else "details") if card else None
    later = [hint("board.filter", "filter"), hint("board.workers", "workers"), starts[1]] if card else starts[1:]
    return [opens, *verbs.values(), hint("board.new", "new task"), session, starts[0], cancel, *later]
