"""The search index's tables. Each function runs on the thread of search.db.

FTS5 only says which passages have all of a query's runs of three characters; the passage's own text then decides. That
needs no positions in the index, and no query syntax ever meets what a person typed.
"""

import json
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Any, NamedTuple

from ..model.search import Hit, HitKind

_PIECE = 2048
_OVERLAP = 64
_SHARD_CHARACTERS = 8_000_000
_BEFORE, _AFTER = 40, 120
_GLUE = "\x01"


class Document(NamedTuple):
    session_id: str
    block: int
    turn: int
    kind: HitKind
    at: float
    text: str


def progress(db: Connection) -> int:
    return db.execute("SELECT seq FROM progress").fetchone()[0]


def store(db: Connection, documents: Sequence[Document], seq: int) -> None:
    """Only pieces that differ are touched, so a block that has grown costs what was added to it."""
    db.execute("UPDATE progress SET seq = ?", (seq,))
    shard, added = _open_shard(db), 0
    for document in documents:
        text, key = _flat(document.text), document[:2]
        pieces = {at // _PIECE: text[at : at + _PIECE + _OVERLAP] for at in range(0, len(text), _PIECE)}
        stored = db.execute("SELECT piece, id, shard, text FROM passages WHERE session_id = ? AND block = ?", key)
        for piece, *passage in stored.fetchall():
            if pieces.get(piece) == passage[-1]:
                del pieces[piece]
            else:
                _remove(db, *passage)
        for piece, words in pieces.items():
            row = (shard, *key, piece, document.turn, document.kind, document.at, words)
            id = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            db.execute(f"INSERT INTO grams_{shard} (rowid, text) VALUES (?, ?)", (id, _indexed(words)))
            added += len(words)
        if pieces:
            db.execute("INSERT OR IGNORE INTO holdings VALUES (?, ?)", (document.session_id, shard))
    db.execute("UPDATE shards SET characters = characters + ? WHERE id = ?", (added, shard))


def keep_only(db: Connection, session_ids: Collection[str]) -> None:
    """Leaves no trace of any other session in the file."""
    gone = [(id, shard) for id, shard in db.execute("SELECT * FROM holdings") if id not in session_ids]
    for session_id in {id for id, _ in gone}:
        held = db.execute("SELECT id, shard, text FROM passages WHERE session_id = ? ORDER BY id", (session_id,))
        for passage in held.fetchall():
            _remove(db, *passage)
        db.execute("DELETE FROM holdings WHERE session_id = ?", (session_id,))
    for shard in {shard for _, shard in gone}:
        _compact(db, shard)
    if gone:
        db.commit()
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The journal holds old copies of the erased pages.


def find(db: Connection, text: str, session_ids: Collection[str] | None, before: int | None, limit: int) -> list[Hit]:
    """One hit for each block, the newest first. `before` is the id of the last hit of the page before."""
    if not (needle := _folded(_flat(text))):
        return []
    hits: list[Hit] = []
    seen: set[tuple[str, int]] = set()
    for id, session_id, block, piece, turn, kind, at, words in _candidates(db, needle, session_ids, before):
        if (key := (session_id, block)) in seen or not (found := _match(db, needle, key, piece, words)):
            continue
        seen.add(key)
        if before:
            newer = "SELECT piece, text FROM passages WHERE session_id = ? AND block = ? AND id >= ?"
            if any(_match(db, needle, key, *passage) for passage in db.execute(newer, (*key, before)).fetchall()):
                continue  # An earlier page had this block.
        words, start = found
        end, first = start + len(needle), max(start - _BEFORE, 0)
        hit = Hit(
            id=id,
            session_id=session_id,
            block=block,
            turn=turn,
            kind=kind,
            at=datetime.fromtimestamp(at, UTC),
            before="…" * bool(first or piece) + words[first:start],
            match=words[start:end],
            after=words[end : end + _AFTER] + "…" * (len(words) > end + _AFTER),
        )
        hits.append(hit)
        if len(hits) == limit:
            break
    return hits


def _candidates(db: Connection, needle: str, session_ids: Collection[str] | None, before: int | None) -> Iterator[Any]:
    given = {"query": _query(needle), "before": before or 2**62, "sessions": json.dumps([*(session_ids or ())])}
    wanted = "TRUE" if session_ids is None else "session_id IN (SELECT value FROM json_each(:sessions))"
    shards = db.execute(f"SELECT DISTINCT shard FROM holdings WHERE {wanted} ORDER BY shard DESC", given).fetchall()
    for (shard,) in shards:
        select = f"""
            SELECT id, session_id, block, piece, turn, kind, at, passages.text
            FROM grams_{shard}(:query) AS grams CROSS JOIN passages ON id = grams.rowid
            WHERE grams.rowid < :before AND {wanted} ORDER BY grams.rowid DESC"""
        with closing(db.execute(select, given)) as rows:
            yield from rows


def _match(db: Connection, needle: str, key: tuple[str, int], piece: int, words: str) -> tuple[str, int] | None:
    """The text from this piece on, and where in the piece the needle starts."""
    if not 0 <= _folded(words).find(needle[:_OVERLAP]) < _PIECE:
        return None
    following = "SELECT text FROM passages WHERE session_id = ? AND block = ? AND piece > ? ORDER BY piece LIMIT ?"
    words += "".join(text[_OVERLAP:] for (text,) in db.execute(following, (*key, piece, len(needle) // _PIECE + 2)))
    start = _folded(words).find(needle)
    return (words, start) if 0 <= start < _PIECE else None


def _flat(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _folded(text: str) -> str:
    """In one letter case, with each character in its place: İ would become two, and Σ depends on its neighbours."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _indexed(text: str) -> str:
    """The text, and then each word as `·w·o·r·d·`, whose runs of three are its single characters and its pairs."""
    text = _folded(text).replace("\0", _GLUE)
    return f"{text}{_GLUE}{_GLUE.join(''.join(dict.fromkeys(text.split(' '))))}{_GLUE}"


def _query(needle: str) -> str:
    text = needle[:_OVERLAP].replace("\0", _GLUE)
    if len(text) < 3:
        text = _GLUE.join(text) if len(text) == 2 else _GLUE + text + _GLUE
    runs = {text[at : at + 3].replace('"', '""') for at in range(len(text) - 2)}
    return " AND ".join(f'"{run}"' for run in runs)


def _open_shard(db: Connection) -> int:
    shard, characters = db.execute("SELECT * FROM shards ORDER BY id DESC LIMIT 1").fetchone() or (0, 0)
    if shard and characters < _SHARD_CHARACTERS:
        return shard
    if shard:
        _compact(db, shard)
    db.execute("INSERT INTO shards VALUES (?, 0)", (shard + 1,))
    options = "content = '', detail = none, columnsize = 0, tokenize = 'trigram case_sensitive 1'"
    db.execute(f"CREATE VIRTUAL TABLE grams_{shard + 1} USING fts5(text, {options})")
    return shard + 1


def _remove(db: Connection, id: int, shard: int, text: str) -> None:
    db.execute(f"INSERT INTO grams_{shard} (grams_{shard}, rowid, text) VALUES ('delete', ?, ?)", (id, _indexed(text)))
    db.execute("DELETE FROM passages WHERE id = ?", (id,))


def _compact(db: Connection, shard: int) -> None:
    db.execute(f"INSERT INTO grams_{shard} (grams_{shard}) VALUES ('optimize')")
