"""An SQLite file, and the one thread that touches it."""

import asyncio
import os
import shlex
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from ..errors import Code, ForedeckError, too_new
from ..folders import open_private

FORMAT_VERSION = 1

P = ParamSpec("P")
T = TypeVar("T")


class Database:
    """Jobs run in the order given, each in its own transaction, so a read sees every write asked for before it."""

    def __init__(self, folder: str, name: str = "foredeck.db", schema: str = "schema.sql") -> None:
        self.path = os.path.join(folder, name)
        self._schema = schema
        self.thread = ThreadPoolExecutor(1, "database")
        self._connection: sqlite3.Connection | None = None

    async def run(self, job: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def transaction() -> T:
            try:
                self._connection = self._connection or _connect(self.path, self._schema)
                with self._connection:
                    return job(self._connection, *args, **kwargs)
            except sqlite3.DatabaseError as error:
                raise self._explained(error) from error

        return await asyncio.get_running_loop().run_in_executor(self.thread, transaction)

    async def close(self) -> None:
        # Decided on the thread, where a job whose caller has gone may be connecting just now.
        await asyncio.wrap_future(self.thread.submit(self._disconnect))
        self.thread.shutdown()

    async def erase(self) -> None:
        """Only for a file that can be made again. The next job finds it empty."""

        def erase() -> None:
            self._disconnect()
            for ending in ("", "-wal", "-shm"):
                Path(self.path + ending).unlink(missing_ok=True)

        await asyncio.wrap_future(self.thread.submit(erase))

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _explained(self, error: sqlite3.DatabaseError) -> ForedeckError:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return ForedeckError(Code.IO_FAILURE, f"{self.path}: {error}", path=self.path)
        message = (
            f"{self.path} is damaged ({error}). Put back a copy, or stop the daemon and move it aside to start afresh."
        )
        aside = shlex.join(["mv", self.path, f"{self.path}.damaged"])
        return ForedeckError(Code.IO_FAILURE, message, path=self.path, damaged=True, suggested_command=aside)


def _connect(path: str, schema_file: str) -> sqlite3.Connection:
    os.close(open_private(path, os.O_RDWR | os.O_CREAT))  # SQLite gives its journal the same mode.
    connection = sqlite3.connect(path)
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        connection.close()
        raise too_new(path, version, FORMAT_VERSION)
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
    if version == 0:
        schema = Path(__file__).with_name(schema_file).read_text()
        connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
    return connection
