"""The proposals that wait, across all sessions. Each is keyed by its own number and settled exactly once."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..model.base import now
from ..model.proposals import Answer, Decider, Proposal, Status
from ..workspace.diffs import Edit, fingerprint
from .policy import Action

Change = Literal["proposal_opened", "proposal_stale", "proposal_closed"]


@dataclass(frozen=True)
class Decision:
    status: Status
    by: Decider
    reason: str | None = None
    option_id: str | None = None
    answers: Mapping[str, Answer] | None = None
    replacement: str | None = None
    """The person's version of the command or the content."""

    def recorded_in(self, proposal: Proposal) -> Proposal:
        changes = {"status": self.status, "decided_by": self.by, "reason": self.reason, "option_id": self.option_id}
        return proposal.model_copy(update={**changes, "decided_at": now()})


@dataclass(frozen=True)
class Subject:
    """What is behind a proposal and is not in the log."""

    action: Action | None = None
    edits: tuple[Edit, ...] = ()
    fingerprints: Mapping[str, str | None] = field(default_factory=dict[str, str | None])
    ours_to_do: bool = False
    """Foredeck itself writes the file or runs the command, so it can use the person's version."""


@dataclass
class Waiting:
    proposal: Proposal
    subject: Subject
    record: Callable[[Change, Proposal], None]
    reconsider: Callable[[], Decision | None]
    decision: asyncio.Future[Decision] = field(default_factory=asyncio.Future[Decision])


class Inbox:
    def __init__(self, last_id: int) -> None:
        self.waiting: dict[int, Waiting] = {}
        self._last_id = last_id

    def next_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def of(self, session_id: str) -> list[Waiting]:
        return [waiting for waiting in self.waiting.values() if waiting.proposal.session_id == session_id]

    def add(self, waiting: Waiting) -> None:
        self.waiting[waiting.proposal.id] = waiting
        waiting.record("proposal_opened", waiting.proposal)

    def settle(self, waiting: Waiting, decision: Decision) -> Proposal:
        """The first decision stands. Nothing here waits, so two cannot interleave."""
        if self.waiting.pop(waiting.proposal.id, None):
            waiting.proposal = decision.recorded_in(waiting.proposal)
            waiting.record("proposal_closed", waiting.proposal)
            if not waiting.decision.done():
                waiting.decision.set_result(decision)
        return waiting.proposal

    def cancel(self, session_id: str, reason: str) -> None:
        for waiting in self.of(session_id):
            self.settle(waiting, Decision("cancelled", "system", reason))

    def reconsider(self) -> None:
        """After the rules or a session's policy have changed."""
        for waiting in list(self.waiting.values()):
            if decision := waiting.reconsider():
                self.settle(waiting, decision)

    async def check_files(self, waiting: Waiting) -> None:
        """Mark the proposal stale if a file in its diff is no longer as it was."""
        if before := waiting.subject.fingerprints:
            stale = await asyncio.to_thread(lambda: any(fingerprint(path) != was for path, was in before.items()))
            if stale != waiting.proposal.stale and waiting.proposal.id in self.waiting:
                waiting.proposal = waiting.proposal.model_copy(update={"stale": stale})
                waiting.record("proposal_stale", waiting.proposal)
