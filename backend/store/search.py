"""The search index. It has a file and a thread of its own and trails the log, so no event ever waits for it."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Collection
from sqlite3 import Connection
from typing import TypeVar

from ..errors import ForedeckError
from ..model.blocks import Block, ToolBlock, TurnEndBlock
from ..model.search import Hit, HitKind
from . import passages, queries
from .database import Database
from .log import EventLog
from .passages import Document

_KINDS: dict[str, HitKind] = {"user": "prompt", "message": "message", "tool": "tool", "turn_end": "files"}
_STEP_BLOCKS, _STEP_CHARACTERS = 200, 500_000
_LOOK_SECONDS = 1
_MOST_LOOKS_BEHIND = 10

T = TypeVar("T")

logger = logging.getLogger(__name__)


class SearchIndex:
    def __init__(self, database: Database, log: EventLog) -> None:
        self._database = database
        self._log = log
        self._index = Database(os.path.dirname(database.path), "search.db", "search.sql")
        self._opened_at = log.seq
        self._seq: int | None = None
        """Every change up to this event is in the index."""
        self._writing = asyncio.Lock()

    async def find(self, text: str, session_ids: Collection[str] | None, before: int | None, limit: int) -> list[Hit]:
        async def look() -> list[Hit]:
            await self._catch_up()
            return await self._index.run(passages.find, text, session_ids, before, limit)

        return await self._mending(look)

    async def forget_deleted(self) -> None:
        await self._mending(self._forget_deleted)

    async def _mending(self, work: Callable[[], Awaitable[T]]) -> T:
        """A damaged index is thrown away and built again."""
        try:
            return await work()
        except ForedeckError as error:
            if not (error.details.get("damaged") and error.details["path"] == self._index.path):
                raise
        async with self._writing:
            await self._index.erase()
            self._seq = None
        return await work()

    async def _forget_deleted(self) -> None:
        await self._log.flush()
        async with self._writing:
            await self._index.run(passages.keep_only, await self._database.run(queries.session_ids))

    async def keep_up(self) -> None:
        """Runs until it is cancelled. It works when the log is quiet, and now and then if it never is."""
        behind, has_failed = 0, False
        while True:
            seen = self._log.seq
            await asyncio.sleep(_LOOK_SECONDS)
            behind += 1
            if self._log.seq == seen or behind >= _MOST_LOOKS_BEHIND:
                behind = 0
                try:
                    await self._mending(self._catch_up)
                except (ForedeckError, OSError) as error:
                    if not has_failed:
                        logger.error("Cannot update the search index: %s", error)
                    has_failed = True

    async def close(self) -> None:
        await self._index.close()

    async def _catch_up(self) -> None:
        if (goal := self._log.seq) == self._seq:
            return
        await self._forget_deleted()
        while self._seq is None or self._seq < goal:
            async with self._writing:
                if self._seq is None:  # After a power cut, the log may have less than the index had seen.
                    self._seq = min(await self._index.run(passages.progress), self._opened_at)
                documents, seq = await self._database.run(_changed_since, self._seq)
                await self._index.run(passages.store, documents, seq)
                self._seq = seq


def _changed_since(db: Connection, after: int) -> tuple[list[Document], int]:
    """The next few blocks that have changed, each once, and the event up to which that is all of them."""
    changed = "SELECT seq, at, session_id, id, body FROM blocks WHERE seq > ? ORDER BY seq LIMIT ?"
    rows = db.execute(changed, (after, _STEP_BLOCKS)).fetchall()
    documents: list[Document] = []
    characters = 0
    for count, (seq, at, session_id, id, body) in enumerate(rows, 1):
        block = queries.block_without_text(body)
        if kind := _KINDS.get(block.kind):
            said = queries.text(db, session_id, id) if kind in ("prompt", "message") else ""
            text = " · ".join(dict.fromkeys(filter(None, (said, *_names(block)))))
            documents.append(Document(session_id, id, block.turn, kind, at, text))
            characters += len(text)
        if count == _STEP_BLOCKS or characters > _STEP_CHARACTERS:
            return documents, seq
    return documents, queries.last_seq(db)


def _names(block: Block) -> list[str | None]:
    match block:
        case ToolBlock(call=call):
            return [call.title, call.command, *call.paths, *(diff.path for diff in call.diffs)]
        case TurnEndBlock():
            return [*block.summary.files_changed]
        case _:
            return [*block.attachments] if block.kind == "user" else []
