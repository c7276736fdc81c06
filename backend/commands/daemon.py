"""Commands that manage the daemon. They run in the caller."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from ..daemon.address import loopback
from ..errors import Code, ForedeckError
from ..model.base import Model
from .base import Command, Done, Flag, Spec
from .lifetime import TOKEN_PATTERN, DaemonStatus, ForceFlag, ListenOnTcp, WhenIdleFlag

GROUPS = {"daemon": "Manage the process that keeps sessions alive."}


class Transport(Model):
    """For commands that start a daemon."""

    transport: Annotated[
        Literal["unix", "tcp"] | None, Flag("With tcp it also serves HTTP on loopback, to those who have its token.")
    ] = None
    tcp_bind: Annotated[
        str | None, Flag("The loopback address for tcp. By default a free port of 127.0.0.1.", value="HOST:PORT")
    ] = None
    auth_token_env: Annotated[
        str | None, Flag("The variable that holds the token for tcp. By default one is made.", value="NAME")
    ] = None

    def listening(self, env: Mapping[str, str]) -> ListenOnTcp | None:
        """What these flags ask of the daemon. A mistake in them is raised here, before any daemon is touched."""
        if self.transport != "tcp":
            if self.tcp_bind is not None or self.auth_token_env is not None:
                message = "--tcp-bind and --auth-token-env go with --transport tcp."
                raise ForedeckError(Code.VALIDATION, message, field="transport")
            return ListenOnTcp() if self.transport else None
        loopback(bind := "127.0.0.1:0" if self.tcp_bind is None else self.tcp_bind)
        token = None if self.auth_token_env is None else env.get(self.auth_token_env, "").strip()
        if token is not None and not re.match(TOKEN_PATTERN, token):
            message = "The variable that --auth-token-env names must hold 16 or more ASCII characters, and no space."
            raise ForedeckError(Code.VALIDATION, message, field="auth_token_env")
        return ListenOnTcp(bind=bind, token=token)


class RunDaemon(Command[Done], Transport):
    """Run the daemon in the foreground, for a service manager.

    It logs to stderr, and stays until it is stopped.
    """

    spec = Spec("daemon run", ("daemon run",), writes=True, runs="terminal")


class StartDaemon(Command[DaemonStatus], Transport):
    """Start the daemon. Any command that needs it does the same."""

    spec = Spec(
        "daemon start",
        ("daemon start", "daemon start --transport tcp --tcp-bind 127.0.0.1:7420"),
        writes=True,
        runs="caller",
    )


class StopDaemon(Command[DaemonStatus]):
    """Stop the daemon and its agents.

    Sessions are kept, and resume at their next prompt. While a turn, a terminal or a forward is running it refuses,
    unless told what to do.
    """

    spec = Spec("daemon stop", ("daemon stop", "daemon stop --force"), writes=True, runs="caller")
    when_idle: WhenIdleFlag = False
    force: ForceFlag = False


class RestartDaemon(Command[DaemonStatus], Transport):
    """Stop the daemon and start it again, as after an upgrade.

    Without --transport, a TCP listener comes back with the same address and token.
    """

    spec = Spec("daemon restart", ("daemon restart --when-idle",), writes=True, runs="caller")
    when_idle: WhenIdleFlag = False
    force: ForceFlag = False


class ShowDaemon(Command[DaemonStatus]):
    """Say whether the daemon is running, without starting it."""

    spec = Spec("daemon status", ("daemon status",), agents=True, runs="caller")
