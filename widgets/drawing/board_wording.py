"""The words and marks for tasks and workers, the same in every front end."""

from ...backend.model.base import now
from ...backend.model.board import MOST_ATTEMPTS, Card, Column, Worker
from ...backend.model.phrases import headline
from .wording import Badge

COLUMN_BADGES: dict[Column, Badge] = {
    "pending": Badge("○", "pending", "busy"),
    "doing": Badge("●", "doing", "busy"),
    "review": Badge("!", "review", "attention"),
    "done": Badge("✓", "done", "good"),
    "failed": Badge("✗", "failed", "bad"),
}
_WAITS = {"failed": " (failed)", "missing": " (missing)", "review": " (unmerged)"}


def task_badge(card: Card) -> Badge:
    if card.status == "pending" and card.blockers:
        is_stuck = any(blocker.column in ("failed", "missing") for blocker in card.blockers)
        return Badge("‖", "blocked", "bad") if is_stuck else Badge("‖", "waiting", "quiet")
    return COLUMN_BADGES[card.in_column]


def task_note(card: Card) -> str:
    """The one thing more that a person should know of it, or nothing."""
    if card.status == "pending" and card.blockers:
        return "after " + ", ".join(blocker.id + _WAITS.get(blocker.column, "") for blocker in card.blockers)
    if card.status == "doing" and card.lease_expires_at and card.lease_expires_at < now():
        return "lease expired; `serve` frees it"
    if card.status in ("pending", "doing") and card.retry_count:
        return f"attempt {card.retry_count + 1} of {MOST_ATTEMPTS}"
    if card.in_column == "review" and card.work:
        return card.work.branch or ""
    return headline(card.last_error or "") if card.status == "failed" else ""


def prerequisites(card: Card) -> str:
    """Each with its column, unless it is met."""
    unmet = {blocker.id: blocker.column for blocker in card.blockers}
    return ", ".join(id + f" ({unmet.get(id)})" * (id in unmet) for id in card.after)


def worker_badge(worker: Worker) -> Badge:
    if not worker.alive:
        return Badge("·", "stopped", "quiet") if worker.stopped else Badge("✗", "gone", "bad")
    return Badge("●", "working", "busy") if worker.task else Badge("·", "idle", "good")
