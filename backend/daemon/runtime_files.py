"""The files under state/daemon by which a script can find and inspect the daemon."""

import json
import os
from contextlib import suppress

from ..build import build_id
from ..files import write_atomically
from ..folders import Folders
from .start import log_path

FORMAT_VERSION = 1
TOKEN = "auth.token"
_STATE, _PID, _SOCKET = "daemon-state.json", "daemon.pid", "daemon.sock"
_BUILD = build_id()


def publish(folders: Folders) -> None:
    withdraw(folders)  # What a daemon that was killed has left.
    write_state(folders, None)
    write_atomically(folders.daemon_file(_PID), f"{os.getpid()}\n".encode())
    # These have a place of their own, or may have, and are linked here so that one folder shows everything.
    for name, path in (
        ("daemon.lock", folders.store_lock),
        ("daemon.log", log_path(folders)),
        (_SOCKET, folders.socket),
    ):
        link = folders.daemon_file(name)
        if os.path.realpath(link) != os.path.realpath(path):
            remove(link)
            os.symlink(path, link)


def write_state(folders: Folders, tcp: str | None) -> None:
    state = {
        "format": FORMAT_VERSION,
        "pid": os.getpid(),
        "build": _BUILD,
        "transport": "tcp" if tcp else "unix",
        "socket": folders.socket,
        "tcp": tcp,
    }
    write_atomically(folders.daemon_file(_STATE), f"{json.dumps(state)}\n".encode())


def withdraw(folders: Folders) -> None:
    """The pid file goes last: `daemon stop` waits for that."""
    for path in (folders.socket, *map(folders.daemon_file, (_SOCKET, TOKEN, _STATE, _PID))):
        remove(path)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
