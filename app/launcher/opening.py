import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...backend.caller import Caller
from ...backend.folders import Folders

if TYPE_CHECKING:
    from ...backend.adapter.base import Backend
    from ...backend.remote.link import Link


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
    link: "Link | None" = None
    """With --host. The folders are then this machine's own, for themes, keys and drafts."""

    @classmethod
    def of(cls, flags: Mapping[str, str], link: "Link | None") -> "Opening":
        folders, workspace = Folders.find(os.environ, {} if link else flags), flags.get("workspace")
        workspace = workspace and link.greeting["workspace"] if link else workspace
        return cls(folders, flags.get("agent"), workspace, flags.get("session"), link=link)

    @property
    def host(self) -> str | None:
        return self.link.address.host if self.link else None

    @property
    def program(self) -> str:
        """How a command that is suggested must start."""
        return f"foredeck --host {self.host}" if self.host else "foredeck"

    @property
    def starts_daemon(self) -> bool:
        """On this machine."""
        return not self.link and (self.via is None or (self.via == "daemon" and self.ensure_daemon))

    def connect(self, caller: Caller | None = None) -> "Backend":
        from ...backend.adapter.connect import connect

        return connect(self.via, ensure_daemon=self.ensure_daemon, folders=self.folders, caller=caller, link=self.link)
