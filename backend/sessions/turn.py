"""One prompt, from the queue to its outcome."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from ..acp import wire
from ..errors import ForedeckError
from ..model.sessions import Approve, Failure, Outcome, QueuedPrompt, Rejection, TurnSummary, Unanswered, Usage
from .attachments import Attachment

_CUT_SHORT = {
    "refusal": "The agent refused to go on.",
    "max_tokens": "The agent reached its token limit before it finished.",
    "max_turn_requests": "The agent reached its limit of model requests before it finished.",
}


@dataclass(eq=False)
class Turn:
    text: str
    attachments: list[Attachment] = field(default_factory=list[Attachment])
    approve: Approve | None = None
    unanswered: Unanswered | None = None
    """These two hold for this turn only, in place of the session's."""
    dictated: tuple[str | None, str] | None = None
    """The path (None for a command) and the text of a version that a person wrote. It is allowed once, unasked."""

    number: int = 0
    started: float = 0
    sent: bool = False
    is_over: bool = False
    """The agent has answered, so it is too late to cancel."""
    interrupted: Outcome | None = None
    stop_reason: str | None = None
    failure: ForedeckError | None = None
    flagged_as_failed: bool = False
    context_lost: bool = False
    rejected: list[Rejection] = field(default_factory=list[Rejection])
    files: dict[str, None] = field(default_factory=dict[str, None])
    usage: dict[str, Any] = field(default_factory=dict[str, Any])
    ended: asyncio.Future[TurnSummary] = field(default_factory=asyncio.Future[TurnSummary])

    def queued(self) -> QueuedPrompt:
        return QueuedPrompt(id=self.number, text=self.text, attachments=[file.path for file in self.attachments])

    def add_usage(self, **amounts: float | None) -> None:
        for name, amount in amounts.items():
            if amount is not None:
                self.usage[name] = self.usage.get(name, 0) + amount

    def add_tokens(self, tokens: wire.Tokens) -> None:
        self.add_usage(**tokens.model_dump(exclude={"meta"}))

    def why_cut_short(self) -> str | None:
        return _CUT_SHORT.get(self.stop_reason or "")

    def outcome(self) -> Outcome:
        """Ours, not the agent's: agents answer a cancel with `end_turn`, and a rejection with `cancelled`."""
        if self.interrupted:
            return self.interrupted
        if self.failure:
            return "failed"
        if any(rejection.decided_by == "unanswered" for rejection in self.rejected):
            return "blocked"
        return "cancelled" if self.stop_reason == "cancelled" and not self.rejected else "completed"

    def summary(self) -> TurnSummary:
        outcome = self.outcome()
        return TurnSummary(
            turn=self.number,
            outcome=outcome,
            stop_reason=self.stop_reason,
            rejected=self.rejected,
            files_changed=list(self.files),
            usage=Usage(**self.usage) if self.usage else None,
            context_lost=self.context_lost,
            error=Failure(**self.failure.to_json()) if self.failure and outcome == "failed" else None,
            seconds=round(time.monotonic() - self.started, 3) if self.started else 0,
        )
