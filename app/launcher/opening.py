from typing import Literal, NamedTuple

from ...backend.folders import Folders


class Opening(NamedTuple):
    """What the dashboard or the REPL opens on."""

    folders: Folders
    agent: str | None = None
    """If set, a new session with this agent."""
    workspace: str | None = None
    session: str | None = None
    prompt: str | None = None
    """Sent to the session at once."""
    via: Literal["daemon", "local"] | None = None
    ensure_daemon: bool = False
