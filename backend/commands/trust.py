from typing import Annotated

from pydantic import Field

from ..model.base import Model
from ..model.trust import PowerfulFile
from .base import Command, Flag, Spec, WorkspaceFlag


class WorkspaceTrust(Model):
    workspace: str
    trusted: bool
    files: list[PowerfulFile] = Field(description="Those that have just been trusted or, if not, those that are not.")
    digest: str = Field(description="Give it as `seen` to agree to exactly these.")


class TrustWorkspace(Command[WorkspaceTrust]):
    """Show a workspace's own agent settings, and with --yes agree to them.

    A runtime reads files such as .mcp.json from the workspace, and starts the servers and grants the permissions that
    they name without asking. So no agent starts there until you have agreed, and again after they change. A task
    board in ./vault is agreed to here too, once.
    """

    spec = Spec("workspace trust", ("workspace trust", "workspace trust --yes"), writes=True)
    workspace: WorkspaceFlag = None
    yes: Annotated[bool, Flag("Agree to what it shows.")] = False
    revoke: Annotated[bool, Flag("Take back all agreement for this project.")] = False
    seen: Annotated[str | None, Field(description="Agree only if the files still have this digest.")] = None
