"""Live values for completion, in every front end."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model, Page
from .base import Argument, Command, Flag, Source, Spec


class Candidate(Model):
    id: str
    help: str = ""


class Complete(Command[Page[Candidate]]):
    """Offer live values for a field."""

    spec = Spec("complete", ("complete session fix",), agents=True, hidden=True)
    source: Annotated[Source, Argument("The kind of value.")]
    text: Annotated[str, Argument("What has been typed so far.")] = ""
    session: Annotated[str | None, Flag("The session that the values belong to.", "session")] = None
    agent: Annotated[str | None, Flag("With no session, the agent that they belong to.", "agent")] = None
    workspace: Annotated[str | None, Flag("For files, the folder in place of the session's.", "path")] = None
    limit: Annotated[int, Flag("The most values to return."), Field(ge=1)] = 50

    def for_agents(self) -> bool:
        """What is in a folder is for its approval level to show it."""
        return self.source not in ("path", "file")
