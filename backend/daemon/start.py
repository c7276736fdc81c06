"""Finding the daemon, and starting it if there is none. The launcher imports this."""

import os
import socket
import sys
import time
from collections.abc import Mapping
from contextlib import suppress

from ..build import build_id
from ..errors import Code, ForedeckError
from ..folders import Folders, open_private

IDENTITY_HEADER = "foredeck-identity"
GOING = 409
"""The status with which a daemon says that it has done nothing and is leaving: start another, and ask again."""
ATTEMPTS = 4
STORE_PATIENCE = 10
EXIT_STORE_LOCKED = 75
EXIT_ERRNO = 128
"""Plus the errno, from a daemon whose disk has no room even for a line in its log."""

DAEMON_MODULE = "foredeck.app.daemon"
SUPERVISED = "FOREDECK_DAEMON_RUN"
"""Set for the daemon that `daemon run` becomes, to what it should listen on."""

_START_SECONDS = 30
_LARGEST_LOG = 5 * 1024 * 1024


def identity(folders: Folders, build: str | None = None) -> str:
    """A client and a daemon work together if they agree on this."""
    return f"{build or build_id()} {os.fsencode(folders.config + os.pathsep + folders.data).hex()}"


def log_path(folders: Folders) -> str:
    return os.path.join(folders.log, "daemon.log")


def connect(folders: Folders) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(folders.socket)
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    except PermissionError:
        connection.close()
        message = "This process may not use the daemon's socket. If it is in an agent's sandbox, ask to run it outside."
        raise ForedeckError(Code.DAEMON_UNAVAILABLE, message) from None
    return connection


def is_listening(folders: Folders) -> bool:
    if connection := connect(folders):
        connection.close()
    return connection is not None


def not_running() -> ForedeckError:
    return ForedeckError(
        Code.DAEMON_UNAVAILABLE, "The daemon is not running.", stopped=True, suggested_command="foredeck daemon start"
    )


def lost(folders: Folders) -> ForedeckError:
    log = log_path(folders)
    return ForedeckError(Code.DAEMON_UNAVAILABLE, f"The daemon went away. Its log is {log}.", log=log)


def ensure(folders: Folders, env: Mapping[str, str]) -> None:
    """Returns once a daemon listens. It does so before its slow imports, and calls wait in the socket's backlog."""
    if is_listening(folders):
        return
    from ..files import take_lock

    if not (starting := take_lock(folders.daemon_file("start.lock"), _START_SECONDS)):
        raise ForedeckError(Code.DAEMON_UNAVAILABLE, "Another command has been starting the daemon for too long.")
    with starting:
        if not is_listening(folders):
            _spawn(folders, env)


def daemon_command(folders: Folders, env: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """Its arguments and environment. With -E and -P, neither PYTHONPATH nor a folder can shadow one of our modules."""
    from ..processes.variables import basic

    return [sys.executable, "-E", "-P", "-m", DAEMON_MODULE], {**basic(env), **folders.as_env()}


def _spawn(folders: Folders, env: Mapping[str, str]) -> None:
    import subprocess

    argv, env = daemon_command(folders, env)
    log = log_path(folders)
    with suppress(FileNotFoundError):
        if os.path.getsize(log) > _LARGEST_LOG:
            os.replace(log, log + ".1")
    with open(log, "ab", opener=open_private) as output:
        daemon = subprocess.Popen(
            argv,
            cwd="/",
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    deadline = time.monotonic() + _START_SECONDS
    while not is_listening(folders):
        if daemon.poll() is not None and is_listening(folders):  # A `daemon run` came first.
            return
        if daemon.returncode == EXIT_STORE_LOCKED:
            raise store_locked(folders)
        if daemon.returncode and daemon.returncode > EXIT_ERRNO:
            message = f"The daemon cannot write to {folders.state}: {os.strerror(daemon.returncode - EXIT_ERRNO)}."
            raise ForedeckError(Code.IO_FAILURE, message, path=folders.state)
        if daemon.returncode is not None or time.monotonic() > deadline:
            raise ForedeckError(Code.DAEMON_UNAVAILABLE, f"The daemon did not start. Its log is {log}.", log=log)
        time.sleep(0.005)
    daemon.returncode = 0  # It is meant to outlive us; Popen would warn about that.


def store_locked(folders: Folders) -> ForedeckError:
    message = f"{folders.data} is in use by a `--via local` command, or by a daemon with another --state-dir."
    return ForedeckError(Code.STORE_LOCKED, message, path=folders.data)


def recorded_pid(folders: Folders) -> int | None:
    try:
        with open(folders.daemon_file("daemon.pid")) as file:
            return int(file.read())
    except (OSError, ValueError):
        return None


def wait_for_exit(folders: Folders, pid: int) -> None:
    """A daemon removes its pid file last, unless it is killed."""
    import psutil

    deadline = time.monotonic() + _START_SECONDS
    while recorded_pid(folders) == pid and psutil.pid_exists(pid):
        if time.monotonic() > deadline:
            raise ForedeckError(Code.DAEMON_BUSY, f"The daemon (pid {pid}) is still stopping.", pid=pid)
        time.sleep(0.01)
