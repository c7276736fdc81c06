"""Becoming the daemon: the lock, the socket and the runtime files. It imports little, so that it is quick."""

import os
import socket
from collections.abc import Generator
from contextlib import contextmanager

from ..errors import Code, ForedeckError
from ..files import take_lock
from ..folders import Folders, make_private
from . import runtime_files, start


@contextmanager
def claim(folders: Folders) -> Generator[socket.socket]:
    if start.is_listening(folders):
        raise ForedeckError(
            Code.STORE_LOCKED, "The daemon is already running.", suggested_command="foredeck daemon status"
        )
    if not (lock := take_lock(folders.store_lock, start.STORE_PATIENCE)):  # The last daemon may still be leaving.
        raise start.store_locked(folders)
    with lock, socket.socket(socket.AF_UNIX) as listener:
        os.chmod(make_private(os.path.dirname(folders.socket)), 0o700)
        try:
            runtime_files.publish(folders)
            listener.bind(folders.socket)
            os.chmod(folders.socket, 0o600)
            listener.listen(1024)
            yield listener
        finally:
            runtime_files.withdraw(folders)
