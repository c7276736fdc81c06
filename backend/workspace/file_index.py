"""Fuzzy search over a workspace's file names, as git sees them: what .gitignore hides is left out."""

import asyncio
import os
import time
from dataclasses import dataclass

from ..errors import ForedeckError
from ..paths import shown
from .listing import kept_files

_FRESH_SECONDS = 3
_REMEMBERED = 8


@dataclass
class _Index:
    files: list[str]
    """Shortest first, which is also the order of preference among equal matches."""
    lowered: list[str]
    made_at: float


_indexes: dict[str, _Index] = {}
_refreshing: dict[str, asyncio.Task[None]] = {}


async def matching_files(workspace: str, typed: str, limit: int) -> list[str]:
    """An index that has aged still answers at once, and is renewed for the next key."""
    index = _indexes.get(workspace)
    if workspace not in _refreshing and (not index or time.monotonic() - index.made_at > _FRESH_SECONDS):
        _refreshing[workspace] = asyncio.create_task(_refresh(workspace))
    if not index:
        await asyncio.shield(_refreshing[workspace])
    return await asyncio.to_thread(_search, workspace, index or _indexes[workspace], typed.lower(), limit)


async def _refresh(workspace: str) -> None:
    try:
        index = await asyncio.to_thread(_build, workspace)
        _indexes.pop(workspace, None)
        _indexes[workspace] = index
        for old in list(_indexes)[:-_REMEMBERED]:
            del _indexes[old]
    finally:
        del _refreshing[workspace]


def _build(workspace: str) -> _Index:
    try:
        files = sorted(map(shown, kept_files(workspace, workspace, os.environ)), key=len)
    except (OSError, ForedeckError):
        files = []
    return _Index(files, [file.lower() for file in files], time.monotonic())


def _search(workspace: str, index: _Index, typed: str, limit: int) -> list[str]:
    """Names that start with the text, then names and paths that hold it, then paths with its letters in order."""
    from rapidfuzz import process
    from rapidfuzz.distance import LCSseq

    lowered = index.lowered
    holding = [place for place, path in enumerate(lowered) if typed in path][: limit * 100]

    def rank(place: int) -> tuple[bool, bool]:
        name = os.path.basename(lowered[place])
        return not name.startswith(typed), typed not in name

    best = sorted(holding, key=rank)[:limit]
    if len(best) < limit:
        scattered = process.extract(typed, lowered, scorer=LCSseq.similarity, score_cutoff=len(typed), limit=limit * 2)
        best = list(dict.fromkeys([*best, *(place for _, _, place in scattered)]))[:limit]
    found = (index.files[place] for place in best)
    return [file for file in found if os.path.lexists(os.path.join(workspace, file))]  # git lists deleted ones too.
