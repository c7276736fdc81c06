"""Commands that make, find, set up and end sessions."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from ..model.agents import DriftPolicy
from ..model.base import Model, Page
from ..model.boundaries import RunPreview
from ..model.sessions import Approve, Option, Session, SessionServer, Unanswered
from ..model.views import SessionSnapshot
from .base import (
    AgentFlag,
    Argument,
    Command,
    Done,
    DownloadFlag,
    Flag,
    Paging,
    SessionFlag,
    Spec,
    TrustFlag,
    WorkspaceFlag,
)

GROUPS = {"session": "Make, prompt and manage sessions."}

_NAME = Field(min_length=1, max_length=100)


RuntimeFlag = Annotated[str | None, Flag("The runtime that a named agent runs on.", "runtime")]
SeenFlag = Annotated[str | None, Flag("Act on drift only if it still has this digest, from a preview or `drift show`.")]


class Starting(Model):
    """How a named agent starts."""

    runtime: RuntimeFlag = None
    shared_home: Annotated[bool, Flag("Use your own home and login in place of the agent's boundary.")] = False
    drift: Annotated[DriftPolicy | None, Flag("What becomes of hand edits to the boundary. See `drift`.")] = None
    seen: SeenFlag = None
    preview: Annotated[bool, Flag("Show what would be written and how each field maps, and start nothing.")] = False


class PreviewStart(Command[RunPreview], Starting):
    """Show what a start would do. It is `--preview`, for a caller that wants its result by type."""

    spec = Spec("session preview", ("session preview --agent reviewer",), hidden=True)
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    model: Annotated[str | None, Flag("The model to use.", "model")] = None


if (
    TYPE_CHECKING
):  # `--preview` is for command lines: code calls PreviewStart, and so never has two results to tell apart.
    Created = Session
else:
    Created = Session | RunPreview


class CreateSession(Command[Created], Starting):
    """Start a session with an agent.

    With --startup load, resume or fork it goes on from the conversation that --source names: an id from
    `session remote-sessions` or, for a fork, one of your sessions. `load` also imports the agent's transcript.
    """

    spec = Spec(
        "session create",
        ("session create --agent claude --name fix-login", "session create --startup fork --source fix-login"),
        writes=True,
        short="new",
    )
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    name: Annotated[str | None, Flag("A name to use in place of the id."), _NAME] = None
    approve: Annotated[Approve | None, Flag("What the agent may do unasked. By default, reads.")] = None
    unanswered: Annotated[Unanswered, Flag("What becomes of everything else.")] = "wait"
    model: Annotated[str | None, Flag("The model to use.", "model")] = None
    mode: Annotated[str | None, Flag("The agent's mode. By default the one in which it asks.", "mode")] = None
    worktree: Annotated[bool, Flag("Work in a git worktree and a branch of its own. See `session merge`.")] = False
    setup: Annotated[str | None, Flag("A shell command to run in the new worktree. By default `worktree_setup`.")] = (
        None
    )
    carry: Annotated[list[str], Flag("Ignored files to copy into it. By default `worktree_files`.")] = []
    startup: Annotated[Literal["new", "load", "resume", "fork"], Flag("How the conversation begins.")] = "new"
    source: Annotated[str | None, Flag("The conversation to load, resume or fork.", "session")] = None
    no_wait: Annotated[bool, Flag("Return while the agent is still starting.")] = False
    trust: TrustFlag = False
    yes: DownloadFlag = False
    title: str | None = Field(default=None, description="In place of the agent's own.")
    origin: str | None = Field(default=None, description="What makes it, if not a person, such as `task 12`.")
    servers: list[SessionServer] = Field(default=[], description="MCP servers besides the agent's.")


class ListSessions(Command[Page[Session]], Paging):
    """List sessions, with those that need you first."""

    spec = Spec("session list", ("session list", "session list --live --workspace . --json"), agents=True, urgent=True)
    workspace: Annotated[str | None, Flag("Only sessions in this folder.", "path")] = None
    live: Annotated[bool, Flag("Leave out stopped sessions.")] = False


class UseSession(Command[Session]):
    """Choose the session that commands in this project use by default."""

    spec = Spec("session use", ("session use fix-login",), writes=True, short="switch")
    session: Annotated[str, Argument("A session's id or name.", "session")]


class ShowSession(Command[SessionSnapshot]):
    """Show a session and the end of its transcript."""

    spec = Spec(
        "session show", ("session show", "session show --session fix-login --limit 20"), agents=True, urgent=True
    )
    session: SessionFlag = None
    limit: Annotated[int, Flag("The most blocks to return."), Field(ge=0, le=1_000_000)] = 200
    before: Annotated[int | None, Flag("Return the blocks before this one."), Field(ge=0, le=2**53)] = None


class MarkRead(Command[Session]):
    """Record that someone has seen a session's last turn."""

    spec = Spec("session mark-read", ("session mark-read",), writes=True, hidden=True)
    session: SessionFlag = None


class StopSession(Command[Session]):
    """Stop a session's agent and cancel its prompts.

    The transcript stays, and a later prompt resumes the conversation.
    """

    spec = Spec("session stop", ("session stop --session fix-login",), writes=True, urgent=True)
    session: SessionFlag = None


class RestartSession(Command[Session]):
    """Start a session's agent again, after a crash or a login."""

    spec = Spec("session restart", ("session restart",), writes=True)
    session: SessionFlag = None


class RenameSession(Command[Session]):
    """Give a session a name."""

    spec = Spec("session rename", ("session rename fix-login",), writes=True, short="rename")
    name: Annotated[str, Argument("The new name.", words=True), _NAME]
    session: SessionFlag = None


class DeleteSession(Command[Done]):
    """Delete a session with its transcript, proposals, rules, checkpoints and worktree."""

    spec = Spec("session delete", ("session delete --session fix-login --yes",), writes=True)
    session: SessionFlag = None
    remote: Annotated[bool, Flag("Have the agent delete its own copy too.")] = False
    yes: Annotated[bool, Flag("Confirm the deletion.")] = False
    force: Annotated[bool, Flag("Remove its worktree even if that holds work that is not merged.")] = False


class SetPolicy(Command[Session]):
    """Change what a session may do unasked, and what it may spend."""

    spec = Spec("session policy", ("session policy --approve edits", "session policy --spending-cap 5"), writes=True)
    session: SessionFlag = None
    approve: Annotated[Approve | None, Flag("What the agent may do unasked.")] = None
    unanswered: Annotated[Unanswered | None, Flag("What becomes of everything else.")] = None
    spending_cap: Annotated[float | None, Flag("Pause the session at this cost. 0 is no cap."), Field(ge=0)] = None


class SessionMode(Command[Option]):
    """Show or set the agent's mode.

    In a mode other than its asking one, an agent may act without asking Foredeck.
    """

    spec = Spec("session mode", ("session mode", "session mode plan"), writes=True, short="mode")
    value: Annotated[str | None, Argument("The mode to set.", "mode")] = None
    session: SessionFlag = None


class SessionModel(Command[Option]):
    """Show or set the agent's model."""

    spec = Spec("session model", ("session model", "session model opus"), writes=True, short="model")
    value: Annotated[str | None, Argument("The model to set.", "model")] = None
    session: SessionFlag = None


class ConfigOption(Command[Page[Option]], Paging):
    """Show the agent's options, or set one."""

    spec = Spec("session config-option", ("session config-option", "session config-option effort high"), writes=True)
    id: Annotated[str | None, Argument("The option.", "option")] = None
    value: Annotated[str | None, Argument("The value to set.")] = None
    session: SessionFlag = None
