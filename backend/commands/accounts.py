"""Commands about an agent's account rather than one conversation: its login, and what it remembers."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Model, Page
from .base import (
    AgentFlag,
    Argument,
    Command,
    DownloadFlag,
    Flag,
    Paging,
    SessionFlag,
    Spec,
    WorkspaceFlag,
)
from .sessions import RuntimeFlag


class LoginMethod(Model):
    id: str
    name: str
    description: str | None = None


class TerminalLogin(Model):
    """A program for the caller to run on its terminal. Exit status 0 means that the login worked."""

    argv: list[str]
    env: dict[str, str]


class Login(Model):
    runtime: str
    status: Literal["choose", "logged_in", "logged_out", "run_in_terminal"]
    methods: list[LoginMethod] = []
    terminal: TerminalLogin | None = None
    hint: str | None = None


class Authenticate(Command[Login]):
    """Log in to an agent, or list the ways to.

    Name a session, or an --agent that has none yet. A login that needs a terminal runs in yours.
    """

    spec = Spec(
        "session authenticate",
        ("session authenticate --agent codex", "session authenticate chat-gpt --agent codex"),
        writes=True,
        streams=True,
        short="login",
    )
    method: Annotated[str | None, Argument("The login method.")] = None
    session: SessionFlag = None
    agent: AgentFlag = None
    runtime: RuntimeFlag = None
    workspace: WorkspaceFlag = None
    logout: Annotated[bool, Flag("Log out instead.")] = False
    yes: DownloadFlag = False


class RemoteSession(Model):
    id: str
    title: str | None = None
    cwd: str | None = None
    updated_at: str | None = None
    session_id: str | None = Field(default=None, description="The Foredeck session that holds it, if one does.")


class ListRemoteSessions(Command[Page[RemoteSession]], Paging):
    """List the conversations that an agent itself remembers in a workspace."""

    spec = Spec("session remote-sessions", ("session remote-sessions --agent claude",))
    session: SessionFlag = None
    agent: AgentFlag = None
    runtime: RuntimeFlag = None
    workspace: WorkspaceFlag = None
    yes: DownloadFlag = False
