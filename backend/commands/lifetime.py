"""What the `daemon` commands ask of a daemon that is running."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from ..model.base import Model
from .base import Command, Flag, Spec

TOKEN_PATTERN = "^[!-~]{16,}$"


ForceFlag = Annotated[bool, Flag("End the turns, terminals and forwards that are running.")]


WhenIdleFlag = Annotated[bool, Flag("Wait until no turn, terminal or forward is running.")]


class DaemonStatus(Model):
    running: bool
    socket: str
    log: str
    pid: int | None = None
    build: str | None = None
    outdated: bool = Field(default=False, description="Foredeck has been upgraded since this daemon started.")
    started_at: datetime | None = None
    agents: int = 0
    busy: list[str] = Field(default=[], description="Sessions, terminals and forwards that a stop would cut short.")
    terminal_pids: list[int] = Field(default=[], description="The programs of the terminals that are running.")
    tcp: str | None = Field(default=None, description="The address on which it also serves HTTP, if it was asked to.")
    token_file: str | None = None


class ListenOnTcp(Command[DaemonStatus]):
    """Tell a running daemon to open or close its TCP listener."""

    spec = Spec("daemon listen", ("daemon listen --bind 127.0.0.1:0",), writes=True, hidden=True)
    bind: Annotated[str | None, Flag("The address. With none, the listener is closed.")] = None
    token: Annotated[
        str | None, Flag("The token. By default one is made.", secret=True), Field(pattern=TOKEN_PATTERN)
    ] = None


class InspectDaemon(Command[DaemonStatus]):
    """Ask a running daemon about itself."""

    spec = Spec("daemon inspect", ("daemon inspect",), agents=True, urgent=True, hidden=True)


class RetireDaemon(Command[DaemonStatus]):
    """Tell a running daemon to leave."""

    spec = Spec("daemon retire", ("daemon retire",), writes=True, urgent=True, hidden=True)
    when_idle: WhenIdleFlag = False
    force: ForceFlag = False
