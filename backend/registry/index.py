"""The registry's list: from the registry, else as it last answered, else built in."""

import asyncio
import os
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from ..caller import Caller
from ..config.records import Records
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.base import Model, now
from ..model.phrases import did_you_mean
from ..runtimes.listed import OUR_NAMES, our_name
from .entries import Entry, built_in, read_entries

_FRESH = timedelta(hours=1)
_MOST_BYTES = 8 << 20
_PATIENCE_SECONDS = 15


class _Answer(Model):
    fetched_at: datetime
    document: str


@dataclass(frozen=True)
class Index:
    entries: list[Entry]
    source: Literal["registry", "cache", "built_in"]
    fetched_at: datetime | None = None
    skipped: int = 0
    problem: str | None = None

    def find(self, typed: str) -> Entry | None:
        """By its id, or else by the name of its runtime."""
        by_id, word = {entry.id: entry for entry in self.entries}, typed.strip().lower()
        ids = (word, *(id for id, name in OUR_NAMES.items() if name == our_name(word)))
        return next((by_id[id] for id in ids if id in by_id), None)

    def get(self, typed: str) -> Entry:
        if entry := self.find(typed):
            return entry
        self.require_answer()
        near = did_you_mean(typed.lower(), (entry.id for entry in self.entries))
        message = f"The registry has no agent named {typed!r}." + near
        raise ForedeckError(
            Code.RUNTIME_NOT_FOUND, message, field="id", runtime=typed, suggested_command="foredeck registry list"
        )

    def require_answer(self) -> None:
        if self.problem:
            raise ForedeckError(Code.REGISTRY_UNAVAILABLE, self.problem)


async def read_index(
    address: str, folders: Folders, caller: Caller, *, refresh: bool = False, offline: bool = False
) -> Index:
    answers = Records(os.path.join(folders.cache, "registry"), _Answer)
    known = await asyncio.to_thread(_last, answers, address)
    is_fresh = known.fetched_at and timedelta() <= now() - known.fetched_at < _FRESH
    if offline or (is_fresh and not refresh):
        return known
    from ..network import trusted_environment
    from .web import Unreachable, download

    env = trusted_environment(caller)  # What is fetched here decides what a person installs later.
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS), download(address, env, _MOST_BYTES) as body:
            document = b"".join([chunk async for chunk in body.chunks]).decode("utf-8-sig", "replace")
        entries, skipped = await asyncio.to_thread(read_entries, document)
    except (Unreachable, ValueError, TimeoutError) as error:
        return replace(known, problem=f"The registry could not be fetched. {str(error) or 'It took too long.'}")
    await asyncio.to_thread(answers.put, address, answer := _Answer(fetched_at=now(), document=document))
    return Index(entries, "registry", answer.fetched_at, skipped)


def _last(answers: Records[_Answer], address: str) -> Index:
    try:
        if answer := answers.get(address):
            entries, skipped = read_entries(answer.document)
            return Index(entries, "cache", answer.fetched_at, skipped)
    except ValueError:
        pass  # It is only a cache.
    return Index(built_in(), "built_in")
