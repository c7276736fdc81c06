"""Becoming the daemon: the lock, the socket and the runtime files. It imports little, so that it is quick."""

import json
import os
import socket
from collections.abc import Generator
from contextlib import contextmanager, suppress

from ..build import build_id
from ..errors import Code, ForedeckError
from ..files import take_lock, write_atomically
from ..folders import Folders, make_private
from . import start


@contextmanager
def claim(folders: Folders) -> Generator[socket.socket]:
    if start.is_listening(folders):
        raise ForedeckError(
            Code.STORE_LOCKED, "The daemon is already running.", suggested_command="foredeck daemon status"
        )
    if not (lock := take_lock(folders.store_lock, start.STORE_PATIENCE)):  # The last daemon may still be leaving.
        raise start.store_locked(folders)
    state = {"pid": os.getpid(), "build": build_id(), "transport": "unix", "socket": folders.socket}
    files = {"daemon-state.json": json.dumps(state), "daemon.pid": str(os.getpid())}
    with lock, socket.socket(socket.AF_UNIX) as listener:
        os.chmod(make_private(os.path.dirname(folders.socket)), 0o700)
        try:
            for name, content in files.items():
                write_atomically(folders.daemon_file(name), f"{content}\n".encode())
            _remove(folders.socket)
            listener.bind(folders.socket)
            os.chmod(folders.socket, 0o600)
            listener.listen(1024)
            yield listener
        finally:
            for path in (folders.socket, *map(folders.daemon_file, files)):
                _remove(path)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
