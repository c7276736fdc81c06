"""Commands about past sessions."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Model
from ..model.search import Found
from ..model.sessions import Session
from .base import Argument, Command, DownloadFlag, Flag, SessionFlag, Spec
from .files import OverwriteFlag


class SearchSessions(Command[Found]):
    """Search the prompts, messages, commands and file names of all sessions.

    The text is taken literally and may be any part of a word. Letter case is ignored, and any white space matches any
    other. The newest come first, one for each block of a transcript.
    """

    spec = Spec("session search", ("session search 'token expired'", "session search auth.py --workspace ."))
    text: Annotated[str, Argument("What to look for.", words=True)]
    session: Annotated[str | None, Flag("Only in this session.", "session")] = None
    workspace: Annotated[str | None, Flag("Only in sessions in this folder.", "path")] = None
    limit: Annotated[int, Flag("The most hits to return."), Field(ge=1, le=1000)] = 20
    before: Annotated[int | None, Flag("Go on from the `meta.next` of an earlier search."), Field(ge=1, le=2**53)] = (
        None
    )


class Exported(Model):
    session_id: str
    blocks: int
    path: str | None = None
    text: str | None = Field(default=None, description="The document, if it did not go to a file.")


class ExportSession(Command[Exported]):
    """Write out a session's whole transcript, as Markdown or JSON."""

    spec = Spec(
        "session export",
        ("session export", "session export --as json --output login.json"),
        writes=True,
        short="export",
    )
    session: SessionFlag = None
    kind: Annotated[
        Literal["markdown", "json"] | None, Flag("By default JSON for a .json file, else Markdown.", name="--as")
    ] = None
    output: Annotated[str | None, Flag("The file to write. By default it is printed.", "path", letter="-o")] = None
    overwrite: OverwriteFlag = False


class HandedOff(Model):
    source_id: str
    session: Session | None = Field(description="The new session. None for a preview.")
    digest: str = Field(description="What its agent is told.")


class HandOff(Command[HandedOff]):
    """Go on with a session's work in a new session, with another agent.

    The new agent works in the same folder. With its first prompt it gets a digest of the transcript: the requests,
    the conclusions, the plan, the files changed, and the latest turns in more detail. No model is used to make it.
    """

    spec = Spec(
        "session hand-off",
        ("session hand-off --agent codex 'Finish the tests'", "session hand-off --preview"),
        writes=True,
        short="hand-off",
    )
    text: Annotated[str, Argument("A first prompt. Without one, the new session waits for yours.", words=True)] = ""
    session: SessionFlag = None
    agent: Annotated[str | None, Flag("The agent that takes over.", "agent")] = None
    name: Annotated[str | None, Flag("A name for the new session."), Field(min_length=1, max_length=100)] = None
    model: Annotated[str | None, Flag("The model that it uses.", "model")] = None
    preview: Annotated[bool, Flag("Show the digest, and do nothing.")] = False
    yes: DownloadFlag = False
