"""Commands that manage the daemon. Those that a person types run in the caller."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from ..model.base import Model
from .base import Command, Done, Flag, Spec

ForceFlag = Annotated[bool, Flag("End the turns that are running.")]
WhenIdleFlag = Annotated[bool, Flag("Wait until no turn is running.")]


class DaemonStatus(Model):
    running: bool
    socket: str
    log: str
    pid: int | None = None
    build: str | None = None
    outdated: bool = Field(default=False, description="Foredeck has been upgraded since this daemon started.")
    started_at: datetime | None = None
    agents: int = 0
    busy: list[str] = Field(default=[], description="Sessions that would lose something if it stopped.")


class RunDaemon(Command[Done]):
    """Run the daemon in the foreground, for a service manager."""

    spec = Spec("daemon run", ("daemon run",), writes=True, runs="terminal")


class StartDaemon(Command[DaemonStatus]):
    """Start the daemon. Any command that needs it does the same."""

    spec = Spec("daemon start", ("daemon start",), writes=True, runs="caller")


class StopDaemon(Command[DaemonStatus]):
    """Stop the daemon and its agents.

    Sessions are kept, and resume at their next prompt. While a turn is running it refuses, unless told what to do.
    """

    spec = Spec("daemon stop", ("daemon stop", "daemon stop --force"), writes=True, runs="caller")
    when_idle: WhenIdleFlag = False
    force: ForceFlag = False


class RestartDaemon(Command[DaemonStatus]):
    """Stop the daemon and start it again, as after an upgrade."""

    spec = Spec("daemon restart", ("daemon restart --when-idle",), writes=True, runs="caller")
    when_idle: WhenIdleFlag = False
    force: ForceFlag = False


class ShowDaemon(Command[DaemonStatus]):
    """Say whether the daemon is running, without starting it."""

    spec = Spec("daemon status", ("daemon status",), agents=True, runs="caller")


class InspectDaemon(Command[DaemonStatus]):
    """Ask a running daemon about itself."""

    spec = Spec("daemon inspect", ("daemon inspect",), agents=True, urgent=True, hidden=True)


class RetireDaemon(Command[DaemonStatus]):
    """Tell a running daemon to leave."""

    spec = Spec("daemon retire", ("daemon retire",), writes=True, urgent=True, hidden=True)
    when_idle: WhenIdleFlag = False
    force: ForceFlag = False
