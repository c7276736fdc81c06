"""Commands that open a front end. Those that take over the terminal have no handler: the launcher opens them."""

from ..model.base import Model
from ..model.sessions import TurnResult
from .base import AgentFlag, Command, Done, SessionFlag, Spec, WorkspaceFlag


class OpenDashboard(Command[Done]):
    """Open the dashboard, as `foredeck` alone does on a terminal.

    With --agent it opens on a new session. Closing it ends nothing.
    """

    spec = Spec("dashboard", ("dashboard", "dashboard --agent claude"), runs="terminal")
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    session: SessionFlag = None


class OpenRepl(Command[Done]):
    """Talk to a session inline, in the terminal's own scrollback.

    Plain text prompts the agent, and `/` starts a command. With --agent it opens on a new session.
    """

    spec = Spec("repl", ("repl --agent claude", "repl --session fix-login"), runs="terminal")
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    session: SessionFlag = None


class Demo(Command[TurnResult]):
    """Watch a scripted agent fix a failing test. It needs no account and no network.

    The agent works in a scratch git repository. On a terminal the dashboard opens and you answer its proposals;
    otherwise the same turn plays headlessly, with everything approved.
    """

    spec = Spec("demo", ("demo", "demo --json"), writes=True, runs="terminal")


class DemoWorkspace(Model):
    workspace: str
    agent: str
    prompt: str


class PrepareDemo(Command[DemoWorkspace]):
    """Make the scratch repository for the demo."""

    spec = Spec("prepare-demo", ("prepare-demo",), writes=True, runs="caller", hidden=True)
