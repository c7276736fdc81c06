"""How a caller on another machine takes up a stream again, after its link has dropped."""

from typing import Annotated

from pydantic import Field

from ..model.sessions import TurnResult
from .base import Argument, Command, Flag, Spec
from .turns import WaitSession

Since = Annotated[int, Flag("The last event that was seen."), Field(ge=0, le=2**53)]


class RejoinTurn(Command[TurnResult]):
    """Go on with the stream of a prompt that has been sent, and give its result."""

    spec = Spec("session rejoin", ("session rejoin 3 --session fix-login --since 120",), streams=True, hidden=True)
    turn: Annotated[int, Argument("The prompt's number.")]
    session: Annotated[str, Flag("Its session.", "session")]
    since: Since = 0


class ResumeWait(WaitSession):
    """Go on with a `session wait`."""

    spec = Spec("session resume-wait", ("session resume-wait --since 120",), streams=True, hidden=True)
    since: Since = 0
