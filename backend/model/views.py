"""Snapshots, and the copies of them that a front end keeps current by applying events."""

from typing import get_args

from pydantic import Field

from . import events
from .base import Model
from .blocks import Block
from .events import Event
from .fold import fold_block, fold_session
from .proposals import Proposal
from .sessions import AgentCommand, Option, Session, State

MOST_BLOCKS = 2000
_URGENCY = {state: rank for rank, state in enumerate(get_args(State))}


def by_urgency(session: Session) -> tuple[int, bool, float]:
    """A sort key that puts first the sessions that need a person."""
    return _URGENCY[session.state], not session.unread, -session.created_at.timestamp()


class StateSnapshot(Model):
    seq: int = Field(description="Follow events from here to miss and repeat nothing.")
    sessions: list[Session]
    proposals: list[Proposal]
    spent_today: dict[str, float] = Field(default={}, description="By currency.")


class SessionSnapshot(Model):
    seq: int = Field(description="Follow events from here to miss and repeat nothing.")
    session: Session
    options: list[Option]
    commands: list[AgentCommand]
    blocks: list[Block]


class Overview:
    """Every session, and every proposal that waits."""

    def __init__(self, snapshot: StateSnapshot) -> None:
        self.seq = snapshot.seq
        self.sessions = {session.id: session for session in snapshot.sessions}
        self.proposals = {proposal.id: proposal for proposal in snapshot.proposals}
        self.spent_today = dict(snapshot.spent_today)

    def apply(self, event: Event) -> None:
        if event.seq <= self.seq:
            return
        self.seq = event.seq
        if isinstance(event, events.SessionUpdated):
            before, after = self.sessions.get(event.session_id), event.session
            self.sessions[after.id] = after
            if before and (spent := (after.cost or 0) - (before.cost or 0)) > 0:
                self.spent_today[after.currency] = self.spent_today.get(after.currency, 0) + spent
        elif isinstance(event, events.SessionDeleted):
            self.sessions.pop(event.session_id, None)
            self.proposals = {id: kept for id, kept in self.proposals.items() if kept.session_id != event.session_id}
        elif session := self.sessions.get(event.session_id):
            self.sessions[session.id] = fold_session(session, event)
        if isinstance(event, events.ProposalChanged):
            if event.proposal.status == "pending":
                self.proposals[event.proposal.id] = event.proposal
            else:
                self.proposals.pop(event.proposal.id, None)


class Transcript:
    """The end of one session's transcript: the blocks from `start` on."""

    def __init__(self, snapshot: SessionSnapshot) -> None:
        self.seq = snapshot.seq
        self.session_id = snapshot.session.id
        self.options = snapshot.options
        self.commands = snapshot.commands
        self.blocks = list(snapshot.blocks)
        self.start = self.blocks[0].id if self.blocks else snapshot.session.blocks

    def apply(self, event: Event) -> Block | None:
        """The block that changed, if one did. An event that is already folded in changes nothing."""
        if event.seq <= self.seq or event.session_id != self.session_id:
            return None
        self.seq = event.seq
        if isinstance(event, events.OptionsChanged):
            self.options = event.options
        elif isinstance(event, events.CommandsChanged):
            self.commands = event.commands
        elif isinstance(event, events.BlockEvent) and (place := event.block - self.start) >= 0:
            block = fold_block(self.blocks[place] if place < len(self.blocks) else None, event)
            if block:
                self.blocks[place : place + 1] = [block]
            return block
        return None

    def prepend(self, earlier: list[Block]) -> None:
        """Add the page that ends just before `start`. One that was asked for before a `trim` would leave a gap."""
        if not earlier or earlier[-1].id < self.start - 1:
            return
        self.blocks[:0] = [block for block in earlier if block.id < self.start]
        self.start = self.blocks[0].id if self.blocks else self.start

    def trim(self) -> None:
        """Forget the oldest blocks if there are very many. They can be prepended again."""
        if len(self.blocks) > MOST_BLOCKS:
            del self.blocks[: -MOST_BLOCKS // 2]
            self.start = self.blocks[0].id
