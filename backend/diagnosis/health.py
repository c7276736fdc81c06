"""How the process that owns the store is doing."""

import os
import shutil
from collections.abc import Iterator

import psutil

from ..build import VERSION
from ..commands.lifetime import DaemonStatus
from ..errors import ForedeckError
from ..model.diagnosis import BackendHealth, Hint
from ..sessions.surroundings import Surroundings

_LITTLE_ROOM = 200 * 1024 * 1024


def health(status: DaemonStatus, around: Surroundings, in_daemon: bool) -> BackendHealth:
    """It reads the disk."""
    store = around.database.path
    free = shutil.disk_usage(os.path.dirname(store)).free
    hints = [
        Hint(id="daemon", subject="daemon", label="Foredeck", cause=cause, message=message, suggested_command=command)
        for cause, message, command in _troubles(status, around, free)
    ]
    return BackendHealth(
        status="degraded" if hints else "ok",
        version=VERSION,
        build=status.build or VERSION,
        via="daemon" if in_daemon else "local",
        pid=os.getpid(),
        started_at=status.started_at,
        memory_bytes=psutil.Process().memory_info().rss,
        store_bytes=sum(os.path.getsize(path) for path in (store, f"{store}-wal") if os.path.exists(path)),
        free_bytes=free,
        agents=status.agents,
        seq=around.log.seq,
        log=status.log,
        hints=hints,
    )


def _troubles(status: DaemonStatus, around: Surroundings, free: int) -> Iterator[tuple[str, str, str | None]]:
    if status.outdated:
        yield "outdated", "Foredeck was upgraded under the running daemon.", "foredeck daemon restart --when-idle"
    if free < _LITTLE_ROOM:
        yield "disk_full", f"The disk of {around.folders.data} has only {free // 2**20} MB left.", None
    for read in (around.settings.read, around.rules.all):
        try:
            read()
        except (ForedeckError, OSError) as error:
            yield "invalid", ForedeckError.of(error).message, None
