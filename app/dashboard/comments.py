"""The line comments that have not been sent. They are kept with the drafts, so they outlast the window."""

import asyncio
from collections.abc import Callable, Sequence

from ...backend.folders import Folders
from ...backend.model.comments import Comment
from .drafts import WrittenFile


class Comments:
    def __init__(self, folders: Folders) -> None:
        self._file = WrittenFile(folders)
        self._known: dict[str, list[Comment]] = {}
        self._saving = asyncio.Lock()

    def of(self, session_id: str) -> list[Comment]:
        return self._known.get(session_id, [])

    def load(self) -> None:
        self._known = dict(self._file.read().comments)

    async def put(self, session_id: str, comment: Comment) -> None:
        """In place of any other on its line."""
        await self._change(session_id, lambda old: [*(c for c in old if c.place != comment.place), comment])

    async def drop(self, session_id: str, comments: Sequence[Comment]) -> None:
        await self._change(session_id, lambda old: [comment for comment in old if comment not in comments])

    async def _change(self, session_id: str, change: Callable[[list[Comment]], list[Comment]]) -> None:
        """If it cannot be saved, this window still has it."""
        self._known[session_id] = change(self.of(session_id))
        async with self._saving:
            await asyncio.to_thread(
                self._file.update, lambda old: old.with_comments(session_id, change(old.comments.get(session_id, [])))
            )
