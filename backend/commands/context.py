"""Commands about the Active Context."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model
from ..model.context import Context
from .base import AgentFlag, Command, Flag, Selector, SessionFlag, Spec, WorkspaceFlag

GROUPS = {"context": "Set what this project uses when no flag says."}


class ActiveContext(Model):
    project: str = Field(description="The folder that it belongs to. It has no effect in any other project.")
    file: str
    saved: Context
    effective: Context = Field(description="With this call's flags and selectors, and the defaults.")


class ShowContext(Command[ActiveContext]):
    """Show what commands in this project use when no flag says."""

    spec = Spec("context show", ("context show", "context show --json"), agents=True, runs="caller")
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    session: SessionFlag = None


class UseContext(Command[ActiveContext]):
    """Save defaults for the commands that are run in this project.

    A project is a git checkout, or else one folder. An empty value unsets what was saved. `session use` sets the
    same session.
    """

    spec = Spec(
        "context use",
        ("context use --agent claude --selector model=opus", "context use --session ''", "context use --clear"),
        writes=True,
        runs="caller",
    )
    agent: Annotated[str | None, Flag("The agent of new sessions.", "agent")] = None
    workspace: Annotated[str | None, Flag("The folder that they work in.", "path")] = None
    session: Annotated[str | None, Flag("The session that commands are about.", "session")] = None
    cwd: Annotated[str | None, Flag("Stands in for the current folder where no workspace is set.", "path")] = None
    selector: Annotated[
        list[Selector], Flag("`model` and `mode` set up new sessions; other keys are only kept.", value="KEY=VALUE")
    ] = []
    clear: Annotated[bool, Flag("First forget all that is saved for this project.")] = False
