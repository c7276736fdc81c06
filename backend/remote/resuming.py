"""How a stream goes on after a dropped link. It is always by a command that only reads, so nothing is done twice."""

import asyncio

from ..adapter.base import Backend
from ..commands.base import AnyCommand
from ..commands.remote import RejoinTurn, ResumeWait
from ..commands.terminals import WatchTerminals
from ..commands.turns import Prompting, Run, WaitSession
from ..commands.watch import FollowEvents
from ..model.events import Event, TurnQueued


class Resumption:
    def __init__(self, command: AnyCommand) -> None:
        self.first = command
        self.next: AnyCommand | None = None
        """What gives the rest of the stream, and the same result. None while that is not known."""

    @classmethod
    async def of(cls, command: AnyCommand, backend: Backend) -> "Resumption":
        """A stream that starts `now` is given a number, or a drop before its first event would lose some."""
        if isinstance(command, FollowEvents) and command.since is None and not command.no_wait:
            command = command.model_copy(update={"since": await _now(command, backend)})
        elif type(command) is WaitSession:
            command = ResumeWait(**dict(command), since=await _now(FollowEvents(), backend))
        resumption = cls(command)
        if isinstance(command, FollowEvents | ResumeWait | RejoinTurn | WatchTerminals):
            resumption.next = command
        return resumption

    def move_past(self, batch: list[Event]) -> None:
        queued = (event for event in batch if isinstance(event, TurnQueued))
        if not self.next and isinstance(self.first, Prompting | Run) and (own := next(queued, None)):
            self.next = RejoinTurn(session=own.session_id, turn=own.turn)
        if self.next and batch and "since" in type(self.next).model_fields:
            self.next = self.next.model_copy(update={"since": batch[-1].seq})


async def _now(following: FollowEvents, backend: Backend) -> int:
    """The last number of the log, or of the board's trail, that it follows."""
    return (await backend.stream(following.model_copy(update={"no_wait": True}), lambda _: asyncio.sleep(0))).seq
