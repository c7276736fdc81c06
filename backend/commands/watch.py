"""Commands that look at everything at once."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model
from ..model.views import StateSnapshot
from .base import Command, Flag, Spec, VaultFlag

GROUPS = {"events": "Follow the event log.", "state": "Take a snapshot of everything."}


class Followed(Model):
    seq: int = Field(description="The last event that was sent.")


class FollowEvents(Command[Followed]):
    """Print events as they happen.

    Each has a rising `seq`. Take one from `state show`, or from the last event seen, and give it as --since to miss
    and repeat nothing. The task board has a trail of its own, with its own numbers: add --board.
    """

    spec = Spec(
        "events follow",
        ("events follow --json", "events follow --since 0 --session fix-login --no-wait", "events follow --board"),
        agents=True,
        streams=True,
        urgent=True,
    )
    since: Annotated[int | None, Flag("Start after this event. By default, now."), Field(ge=0, le=2**53)] = None
    session: Annotated[str | None, Flag("Only this session's events.", "session")] = None
    no_wait: Annotated[bool, Flag("Stop at the end of the log.")] = False
    board: Annotated[bool, Flag("The task board's trail, in place of the sessions' log. --vault implies it.")] = False
    vault: VaultFlag = None
    window: Annotated[bool, Field(description="A person watches this stream, so no notification is needed.")] = False


class ShowState(Command[StateSnapshot]):
    """Show every session and every waiting proposal, as of one event."""

    spec = Spec("state show", ("state show --json",), agents=True, urgent=True)
