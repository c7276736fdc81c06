"""Everything that a session's agent asks for passes here: to the policy, and if need be on to a person."""

import asyncio
import os
from dataclasses import replace
from typing import Any

from ..errors import ForedeckError
from ..model import events
from ..model.base import now
from ..model.proposals import Proposal
from ..model.sessions import Rejection
from ..paths import is_within
from ..proposals import options
from ..proposals.inbox import Change, Decision, Subject, Waiting
from ..proposals.policy import Action, Policy, own_places
from ..workspace import worktrees
from ..workspace.diffs import Edit, fingerprint, place
from .journal import Journal


class Gate:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._around = journal.around

    def policy(self) -> Policy:
        record, turn, folders = self._journal.record, self._journal.turn, self._around.folders
        level = (turn and turn.approve) or record.approve
        is_worktree = is_within(os.path.dirname(record.workspace), os.path.realpath(worktrees.root_in(folders)))
        return Policy(level, self._around.rules.of(record), record.workspace, own_places(folders), is_worktree)

    async def examine(
        self, action: Action, edits: list[Edit], *, everywhere: bool = False, ours: bool = False
    ) -> Subject:
        """Look at the files that the edits would change, as they are now."""

        def look() -> Subject:
            fingerprints = {edit.path: fingerprint(edit.path) for edit in edits}
            return Subject(action, tuple(place(edit, everywhere=everywhere) for edit in edits), fingerprints, ours)

        return await asyncio.to_thread(look) if edits else Subject(action, ours_to_do=ours)

    def draft(self, subject: Subject, **fields: Any) -> Proposal:
        record, turn, action = self._journal.record, self._journal.turn, subject.action
        if action:
            fields = {
                "tool_kind": action.kind,
                "tool": action.tool,
                "command": action.command,
                "cwd": action.cwd,
                "paths": [self._journal.shown(path) for path in action.paths],
                "diffs": [self._journal.diff_of(edit) for edit in subject.edits],
                **fields,
            }
        return Proposal(
            id=self._around.inbox.next_id(),
            session_id=record.id,
            session_label=record.label,
            turn=turn.number if turn else record.turns,
            created_at=now(),
            **fields,
        )

    async def decide(self, proposal: Proposal, subject: Subject, forced: Decision | None = None) -> Decision:
        """Returns once the decision is committed, so that the agent never acts on one that the log could lose."""
        turn = self._journal.turn
        decision = forced or self._unasked(proposal, subject)
        if decision:
            proposal = decision.recorded_in(proposal)
            if decision.status == "approved":
                self._journal.emit(events.ProposalDecided(proposal=proposal))
            else:
                self._journal.emit(
                    events.ProposalChanged(type="proposal_closed", block=self._journal.next_block, proposal=proposal)
                )
        else:
            decision = await self._ask(proposal, subject)
        if turn and (decision.status == "rejected" or (decision.status == "edited" and not subject.ours_to_do)):
            turn.rejected.append(Rejection(id=proposal.id, title=proposal.title, decided_by=decision.by))
        await self._around.log.flush()
        return decision

    async def _ask(self, proposal: Proposal, subject: Subject) -> Decision:
        block = self._journal.next_block

        def record(change: Change, changed: Proposal) -> None:
            self._journal.emit(events.ProposalChanged(type=change, block=block, proposal=changed))
            self._journal.update()

        waiting = Waiting(proposal, subject, record, lambda: self._unasked(proposal, subject))
        self._around.inbox.add(waiting)
        try:
            return await waiting.decision
        finally:
            self._around.inbox.settle(
                waiting, Decision("cancelled", "system", "The agent no longer waits for an answer.")
            )

    def _unasked(self, proposal: Proposal, subject: Subject) -> Decision | None:
        turn = self._journal.turn
        if turn and turn.interrupted:
            return Decision("cancelled", "system", "The turn was cancelled.")
        if subject.action and (decision := self._by_policy(proposal, subject, subject.action)):
            return decision
        if ((turn and turn.unanswered) or self._journal.record.unanswered) == "reject":
            return Decision("rejected", "unanswered", "No one was there to answer.")
        return None

    def _by_policy(self, proposal: Proposal, subject: Subject, action: Action) -> Decision | None:
        try:
            policy = self.policy()
        except (ForedeckError, OSError):  # The rules cannot be read, and one of them may be a deny.
            return None
        verdict = policy.judge(action)
        reason = f"Rule {verdict.rule.id}" if verdict and verdict.rule else f"--approve {policy.level}"
        if verdict and verdict.effect == "deny":
            return Decision("rejected", "rule", reason)
        yes = options.yes(proposal.options, or_always=policy.level == "all")
        if not (yes or subject.ours_to_do):
            return None
        allowed = Decision("approved", "rule" if verdict and verdict.rule else "policy", reason, yes and yes.id)
        if verdict:
            return allowed
        if (turn := self._journal.turn) and turn.dictated and turn.dictated == _version(subject, action):
            turn.dictated = None
            return replace(allowed, by="person", reason="It is the version that you wrote.")
        return None


def _version(subject: Subject, action: Action) -> tuple[str | None, str] | None:
    if action.command is not None:
        return None, action.command
    if len(action.paths) == len(subject.edits) == 1 and subject.edits[0].whole:
        return action.paths[0], subject.edits[0].new
    return None
