"""The words and marks for states, the same in every front end. A state is never told by colour alone."""

from datetime import datetime
from typing import NamedTuple

from ...backend.model.base import now
from ...backend.model.proposals import Decider, Proposal
from ...backend.model.sessions import Session, TurnSummary


class Badge(NamedTuple):
    mark: str
    word: str
    tone: str
    """attention, bad, busy, good or quiet."""


STATES = {
    "needs_you": Badge("!", "needs you", "attention"),
    "needs_login": Badge("!", "needs login", "attention"),
    "crashed": Badge("✗", "crashed", "bad"),
    "paused": Badge("‖", "paused", "attention"),
    "stalled": Badge("?", "stalled", "attention"),
    "rate_limited": Badge("‖", "rate-limited", "attention"),
    "cancelling": Badge("●", "cancelling", "busy"),
    "working": Badge("●", "working", "busy"),
    "starting": Badge("●", "starting", "busy"),
    "queued": Badge("○", "queued", "busy"),
    "idle": Badge("·", "idle", "quiet"),
    "stopped": Badge("·", "stopped", "quiet"),
}
TOOL_BADGES = {
    "pending": Badge("▸", "pending", "busy"),
    "in_progress": Badge("▸", "running", "busy"),
    "completed": Badge("✓", "done", "good"),
    "failed": Badge("✗", "failed", "bad"),
    "unfinished": Badge("?", "unfinished", "attention"),
}
PLAN_MARKS = {"completed": "✓", "in_progress": "▸"}
_DECIDERS = {
    "person": " by you",
    "policy": " by policy",
    "rule": " by a rule",
    "unanswered": ", unanswered",
    "system": "",
}
_NEXT_STEPS = {
    "AUTH_REQUIRED": "Log in to the agent, then send the prompt again.",
    "RUNTIME_PROCESS_FAILURE": "The next prompt starts the agent again.",
}


def session_badge(session: Session) -> Badge:
    return (
        Badge("✓", "unread", "good")
        if session.unread and session.state in ("idle", "stopped")
        else STATES[session.state]
    )


def proposal_badge(proposal: Proposal) -> Badge:
    if proposal.status == "pending":
        return Badge("!", "waits for you", "attention")
    mark, tone = {"rejected": ("✗", "bad"), "cancelled": ("·", "quiet")}.get(proposal.status, ("✓", "good"))
    return Badge(mark, proposal.status + _DECIDERS[proposal.decided_by or "system"], tone)


def turn_badge(summary: TurnSummary) -> Badge:
    mark, tone = {"completed": ("✓", "quiet"), "failed": ("✗", "bad")}.get(summary.outcome, ("!", "attention"))
    facts = [summary.outcome.replace("_", " "), duration(summary.seconds) if summary.seconds >= 1 else ""]
    if count := len(summary.files_changed):
        facts.append(plural(count, "file") + " changed")
    if summary.usage and summary.usage.total_tokens:
        facts.append(f"{summary.usage.total_tokens:,} tokens")
    return Badge(mark, " · ".join(filter(None, facts)), tone)


def approval(decider: Decider) -> str:
    return "approved" + _DECIDERS[decider]


def next_step(summary: TurnSummary) -> str:
    """What a person can do about a turn that went wrong, or nothing."""
    if not summary.error:
        return "Send a prompt to go on." if summary.outcome == "timed_out" else ""
    if command := summary.error.details.get("suggested_command"):
        return f"Try: {command}"
    return _NEXT_STEPS.get(summary.error.code, "Send a prompt to try again.")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit}"
    return f"{max(seconds, 0) // 1:.0f}s"


def age(moment: datetime) -> str:
    return duration((now() - moment).total_seconds())


def money(amount: float, currency: str) -> str:
    number = "<0.01" if 0 < amount < 0.005 else f"{amount:,.2f}"
    return f"${number}".replace("$<", "<$") if currency == "USD" else f"{number} {currency}"


def meters(session: Session) -> list[str]:
    """Context, cost and the fullest quota, as far as the agent reports them."""
    found: list[str] = []
    if session.context_size and session.context_used is not None:
        found.append(f"{session.context_used / session.context_size:.0%} context")
    if session.cost or session.spending_cap:
        cap = f" of {money(session.spending_cap, session.currency)}" if session.spending_cap else ""
        found.append(money(session.cost or 0, session.currency) + cap)
    if quota := max(
        (q for q in session.quotas if q.used_percent is not None), key=lambda q: q.used_percent or 0, default=None
    ):
        found.append(f"{quota.used_percent:.0f}% {quota.label}")
    return found
