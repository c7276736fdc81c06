"""Writing and locking files safely."""

import fcntl
import os
import stat
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from .errors import Code, ForedeckError
from .folders import make_private, open_private


def write_atomically(path: str, content: bytes, *, private: bool = True) -> None:
    """Replace the file that `path` leads to, keeping its mode. A reader sees the old content or the new."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if private:
        make_private(folder)
    else:
        os.makedirs(folder, exist_ok=True)
    with drafted(target, private=private, publish=os.replace) as file:
        with suppress(FileNotFoundError):
            os.fchmod(file.fileno(), stat.S_IMODE(os.stat(target).st_mode))
        file.write(content)


@contextmanager
def drafted(path: str, *, private: bool, publish: Callable[[str, str], None]) -> Generator[BinaryIO]:
    """A file beside `path`. If the block ends well it is put on the disk, and `publish` gives it that name."""
    draft = os.path.join(os.path.dirname(path), f".foredeck-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb", opener=open_private if private else None) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        publish(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def take_lock(path: str, patience: float = 0) -> BinaryIO | None:
    """The open lock file, or None if another process kept it for `patience` seconds. Closing it, or dying, frees it."""
    file = open(path, "ab", opener=open_private)  # noqa: SIM115
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file
        except BlockingIOError:
            if time.monotonic() >= deadline:
                file.close()
                return None
            time.sleep(0.01)


def require_lock(path: str, patience: float, guarded: str) -> BinaryIO:
    """`guarded` is the file or folder that the lock stands for."""
    if not (lock := take_lock(path, patience)):
        raise ForedeckError(Code.IO_FAILURE, f"Another process is holding {guarded}.", path=guarded)
    return lock
