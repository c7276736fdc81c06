"""Large texts live in files beside the log, in one folder for each session."""

import asyncio
import logging
import os
import shutil
from pathlib import Path

from ..folders import open_private
from ..redaction import scrub
from .database import Database

INLINE_LIMIT = 128 * 1024
"""The most characters of one diff, output or unknown update that the log holds."""

logger = logging.getLogger(__name__)


class Payloads:
    def __init__(self, database: Database) -> None:
        self._folder = os.path.join(os.path.dirname(database.path), "payloads")
        self._thread = database.thread  # So that a file is whole before the event that names it is committed.

    def new_path(self, session_id: str) -> str:
        return os.path.join(self._folder, session_id, os.urandom(6).hex() + ".txt")

    def append(self, path: str, text: str) -> None:
        self._thread.submit(_append, path, text)

    def keep(self, session_id: str, text: str) -> str | None:
        """The path of a new file with the text, or None if the text is small enough for the log."""
        if len(text) <= INLINE_LIMIT:
            return None
        path = self.new_path(session_id)
        self.append(path, text)
        return path

    async def read(self, path: str) -> str:
        return (await asyncio.wrap_future(self._thread.submit(Path(path).read_bytes))).decode()

    async def delete(self, session_id: str) -> None:
        await asyncio.wrap_future(self._thread.submit(shutil.rmtree, os.path.join(self._folder, session_id), True))


def _append(path: str, text: str) -> None:
    try:
        with open(path, "ab", opener=open_private) as file:
            file.write(scrub(text).encode())
    except OSError:
        logger.exception("Cannot write %s", path)
