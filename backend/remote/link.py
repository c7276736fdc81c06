"""Reaches Foredeck on another machine through the user's own ssh. The launcher imports this."""

import json
import os
import re
import select
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import Code, ForedeckError
from ..model.safe_text import one_line
from .wire import BRIDGE, HELLO, RELEASE, Wire, write_all

PROGRAM = "FOREDECK_REMOTE_PROGRAM"
FOREDECK = (sys.executable, "-P", "-m", "foredeck.app.launcher")
SHELL = "__shell"
"""With --host, `foredeck __shell -- FOLDER LINE` runs the line there, with no terminal."""
RECONNECT_SECONDS = 300
"""How long a command keeps trying. A window never gives up."""

_HOST_NAME = re.compile(r"(?!-)(?!.*[@/]-)[\w.@:%+/\[\]-]{1,300}")
_OPTIONS = ("-T", "-x", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none")
_FOLDERS = ("$HOME/.local/bin", "$HOME/bin", "/usr/local/bin", "/opt/homebrew/bin")
_FIND = (
    f'IFS= read -r p; PATH="$PATH:{":".join(_FOLDERS)}"; case $p in "~/"*) p="$HOME/${{p#??}}";; esac; '
    f'exec "${{p:-foredeck}}" {BRIDGE}'
)
_SHELL_LINE = f"exec /bin/sh -c '{_FIND}'"
"""Always the same, and the same to sh, fish and csh. The program's name comes on stdin, as all else does."""
_SSH_FAILED, _NOT_RUN = 255, (126, 127)
_CONNECT_SECONDS, _QUIET_SECONDS, _LONGEST_PAUSE = 30, 2, 4
_LAST_WORDS = 4096
_NOT_PASSED_ON = {"workspace", "via", "ensure-daemon"}


class Address(NamedTuple):
    host: str
    env: Mapping[str, str]
    """For ssh, here. None of it is sent."""
    flags: Mapping[str, str]
    """The global flags, which are for the other machine."""

    def command_line(self, *words: str) -> list[str]:
        """For another Foredeck of this machine that goes to the same place."""
        flags = (
            f"--{name}={value}" for name in self.flags.keys() - _NOT_PASSED_ON for value in self.flags[name].split("\n")
        )
        return [*FOREDECK, f"--host={self.host}", *flags, *words]


class Link(Wire):
    def __init__(self, address: Address, *, asks: bool = True, shares: bool = True) -> None:
        """Starts ssh. Unless it `asks`, it is kept from the terminal. A connection that it `shares` may be stuck."""
        self.address = address
        self.greeting: dict[str, Any] = {}
        self._asks = asks
        self._may_wait = asks and os.isatty(2)
        self._status: int | None = None
        if not _HOST_NAME.fullmatch(address.host):
            raise ForedeckError(Code.VALIDATION, "--host takes [USER@]HOST, or a name from ssh's config.", field="host")
        if "\n" in (program := address.env.get(PROGRAM, "")):
            raise ForedeckError(Code.VALIDATION, f"{PROGRAM} must be one line.", field=PROGRAM)
        options = [*_OPTIONS, *("-o", "BatchMode=yes") * (not asks), *("-o", "ControlPath=none") * (not shares)]
        (stdin, outgoing), (incoming, stdout), (self._complaints, stderr) = os.pipe(), os.pipe(), os.pipe()
        super().__init__(incoming, outgoing)
        write_all(outgoing, os.fsencode(program) + b"\n")
        try:
            self._pid = os.posix_spawnp(
                "ssh",
                ["ssh", *options, "--", address.host, _SHELL_LINE],
                address.env,
                file_actions=[(os.POSIX_SPAWN_DUP2, fd, place) for place, fd in enumerate((stdin, stdout, stderr))],
                setsigmask=[signal.SIGINT],  # Ctrl+C is for the command, which needs the link in order to end well.
                setsigdef=[signal.SIGPIPE],
                setsid=not asks,
            )
        except OSError as error:
            self._status = _SSH_FAILED
            self.close()
            raise unreachable(address.host, f"Cannot run ssh, the OpenSSH client: {error.strerror}.") from None
        finally:
            for fd in (stdin, stdout, stderr):
                os.close(fd)

    def __enter__(self) -> "Link":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def greet(self, **request: Any) -> "Link":
        """Say what the link is for, and wait until Foredeck there has taken that on. A failure closes the link."""
        try:
            from .guard import refuse_agents  # While ssh connects.

            refuse_agents(self.address.env)
            with suppress(BrokenPipeError):
                self.send(
                    HELLO, json.dumps({"release": RELEASE, "flags": dict(self.address.flags), **request}).encode()
                )
            self.greeting = self._checked(self._await_greeting())
        except BaseException:
            self.abandon()
            raise
        os.close(self._complaints)
        self._complaints = -1
        return self

    def cut(self) -> None:
        """End ssh, which wakes any thread that waits for it."""
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGTERM)

    def close(self) -> None:
        """ssh is left to end by itself: others may share its connection."""
        for fd in (self.outgoing, self.incoming, self._complaints):
            if fd >= 0:
                os.close(fd)
        self.outgoing = self.incoming = self._complaints = -1

    def abandon(self, patience: float = 0) -> int:
        """For a link that has failed. It gives ssh's exit status."""
        deadline = time.monotonic() + patience
        while self._status is None:
            if is_late := time.monotonic() >= deadline:
                self.cut()
            pid, status = os.waitpid(self._pid, 0 if is_late else os.WNOHANG)
            if pid:
                self._status = os.waitstatus_to_exitcode(status)
            else:
                time.sleep(0.005)
        self.close()
        return self._status

    def _await_greeting(self) -> bytes:
        """What ssh says is kept for the error. After a while it is shown: it may ask for a touch, or for a visit."""
        said, unshown, began = b"", b"", time.monotonic()
        watched = [self.incoming, self._complaints]
        while watched:
            ready = select.select(watched, [], [], _QUIET_SECONDS)[0]
            if self._complaints in ready:
                if not (more := os.read(self._complaints, _LAST_WORDS)):
                    watched.remove(self._complaints)
                said, unshown = (said + more)[-_LAST_WORDS:], (unshown + more)[-_LAST_WORDS:]
            if self.incoming in ready:
                try:
                    self.fill()
                    if (frame := self.next_frame()) and frame.kind == HELLO:
                        return frame.payload
                except ConnectionError:
                    watched.remove(self.incoming)
            if self.incoming not in watched and not ready:
                break
            if self._may_wait and not ready:
                write_all(2, "".join(f"{line}\n" for line in _lines(unshown)).encode())
                unshown = b""
            if not self._may_wait and time.monotonic() - began > _CONNECT_SECONDS:
                raise unreachable(
                    self.address.host, f"{self.address.host} gave no answer in {_CONNECT_SECONDS} seconds."
                )
        raise self._failure(" ".join(_lines(said)[-2:]))

    def _failure(self, said: str) -> ForedeckError:
        host, status = self.address.host, self.abandon(_QUIET_SECONDS)
        if status == _SSH_FAILED or status < 0:
            if not self._asks and "Permission denied" in said:
                return unreachable(host, f"Cannot reach {host} without asking. Give your key to ssh-add.", denied=True)
            return unreachable(host, f"Cannot reach {host}. {said}".strip(), suggested_command=f"ssh {host} true")
        if status in _NOT_RUN:
            program = self.address.env.get(PROGRAM) or "Foredeck"
            return mismatch(host, f"{program} was not found on {host}. Install it there, or set {PROGRAM} to its path.")
        return mismatch(
            host, f"What runs as Foredeck on {host} takes no link; install this version there. It said: {said}"
        )

    def _checked(self, payload: bytes) -> dict[str, Any]:
        host = self.address.host
        try:
            greeting = json.loads(payload)
            if (release := str(greeting["release"])) != RELEASE:
                message = (
                    f"{host} has Foredeck {one_line(release[:40])} and this is {RELEASE}. Install the same on both."
                )
                raise mismatch(host, message)
            if "error" in greeting:
                raise error_from(host, json.dumps(greeting["error"]).encode())
            return {name: str(greeting[name]) for name in ("cwd", "home", "workspace")}
        except (ValueError, LookupError, TypeError, RecursionError):
            raise garbled(host) from None


def unreachable(host: str, message: str, **details: Any) -> ForedeckError:
    return ForedeckError(Code.HOST_UNREACHABLE, message, host=host, **details)


def dropped(host: str, *, may_write: bool) -> ForedeckError:
    outcome = " The command may have been done, and was not sent again." * may_write
    return unreachable(host, f"The link to {host} dropped.{outcome}")


def mismatch(host: str, message: str) -> ForedeckError:
    return ForedeckError(Code.HOST_MISMATCH, message, host=host)


def garbled(host: str) -> ForedeckError:
    return mismatch(host, f"{host} sent what this Foredeck does not accept. Install the same version on both.")


def error_from(host: str, payload: bytes) -> ForedeckError:
    try:
        error = ForedeckError.from_json(json.loads(payload))
        return ForedeckError(error.code, f"On {host}: {error.message}", **error.details)
    except (ValueError, LookupError, TypeError, RecursionError):
        return garbled(host)


def pause_before(attempt: int) -> float:
    return min(0.05 * attempt**2, _LONGEST_PAUSE)


def _lines(said: bytes) -> list[str]:
    return [one_line(line) for line in said.decode(errors="replace").splitlines() if line.strip()]
