"""Writes a batch of events, and the views folded from them, in one transaction on the database's thread."""

from collections import OrderedDict
from collections.abc import Sequence
from sqlite3 import Connection

from ..model import events
from ..model.base import Model
from ..model.blocks import Block
from ..model.events import Event
from ..model.fold import fold_block, fold_session
from ..model.sessions import Session
from . import queries

_PIECE = 2048
_BLOCKS_REMEMBERED = 256

_Key = tuple[str, int]


class Writer:
    def __init__(self) -> None:
        self._stored: OrderedDict[_Key, Block] = (
            OrderedDict()
        )  # The blocks written last, which tend to be written next.

    def write(self, db: Connection, batch: Sequence[Event]) -> None:
        sessions: dict[str, Session] = {}
        blocks: dict[_Key, tuple[Block | None, Block]] = {}
        changed_by: dict[_Key, Event] = {}
        rows = [(event.seq, event.session_id, event.model_dump_json()) for event in batch]
        db.executemany("INSERT INTO events VALUES (?, ?, ?)", rows)
        for event in batch:
            _fold_session(db, sessions, event)
            _write_lists(db, event)
            if isinstance(event, events.BlockEvent):
                key = (event.session_id, event.block)
                stored, latest = blocks.get(key) or (self._read(db, key),) * 2
                if folded := fold_block(latest, event):
                    blocks[key], changed_by[key] = (stored, folded), event
        for session in sessions.values():
            db.execute("UPDATE sessions SET body = ? WHERE id = ?", (session.model_dump_json(), session.id))
        for key, (stored, block) in blocks.items():
            _write_block(db, changed_by[key], block, stored.text if stored else "")
        deleted = [event for event in batch if isinstance(event, events.SessionDeleted)]
        for event in deleted:
            _erase(db, event)
        db.commit()
        self._stored.update((key, block) for key, (_, block) in blocks.items())
        while len(self._stored) > _BLOCKS_REMEMBERED:
            self._stored.popitem(last=False)
        if deleted:
            self._stored.clear()
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The journal holds old copies of the erased pages.

    def _read(self, db: Connection, key: _Key) -> Block | None:
        return self._stored.get(key) or next(iter(queries.blocks(db, key[0], key[1], key[1] + 1)), None)


def _write_block(db: Connection, event: Event, block: Block, stored_text: str) -> None:
    session_id, body = event.session_id, block.model_dump_json(exclude={"text"})
    row = (session_id, block.id, block.turn, event.seq, event.at.timestamp(), body)
    db.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)", row)
    if block.text == stored_text:
        return
    first = len(stored_text) // _PIECE if block.text.startswith(stored_text) else 0
    db.execute("DELETE FROM texts WHERE session_id = ? AND block = ? AND piece >= ?", (session_id, block.id, first))
    starts = range(first * _PIECE, len(block.text), _PIECE)
    pieces = ((session_id, block.id, start // _PIECE, block.text[start : start + _PIECE]) for start in starts)
    db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", pieces)


def _fold_session(db: Connection, sessions: dict[str, Session], event: Event) -> None:
    before = sessions.get(event.session_id) or queries.session(db, event.session_id)
    if before:
        after = sessions[before.id] = fold_session(before, event)
        if (spent := (after.cost or 0) - (before.cost or 0)) > 0:
            db.execute(
                "INSERT INTO spending VALUES (?, ?, ?, ?)", (after.id, event.at.timestamp(), spent, after.currency)
            )
    elif isinstance(event, events.SessionUpdated):
        sessions[event.session_id] = event.session
        db.execute("INSERT INTO sessions (id, body) VALUES (?, '')", (event.session_id,))


def _write_lists(db: Connection, event: Event) -> None:
    match event:
        case events.OptionsChanged():
            db.execute("UPDATE sessions SET options = ? WHERE id = ?", (_array(event.options), event.session_id))
        case events.CommandsChanged():
            db.execute("UPDATE sessions SET commands = ? WHERE id = ?", (_array(event.commands), event.session_id))
        case events.ProposalChanged(proposal=proposal) | events.ProposalDecided(proposal=proposal):
            row = (proposal.id, event.session_id, proposal.status, proposal.model_dump_json())
            db.execute("INSERT OR REPLACE INTO proposals VALUES (?, ?, ?, ?)", row)
        case _:
            pass


def _erase(db: Connection, deletion: events.SessionDeleted) -> None:
    """The deletion itself stays: it tells followers, and keeps its number from being used again."""
    db.execute("DELETE FROM events WHERE session_id = ? AND seq != ?", (deletion.session_id, deletion.seq))
    db.execute("DELETE FROM sessions WHERE id = ?", (deletion.session_id,))
    for table in ("blocks", "texts", "proposals", "spending"):
        db.execute(f"DELETE FROM {table} WHERE session_id = ?", (deletion.session_id,))


def _array(models: Sequence[Model]) -> str:
    return f"[{','.join(model.model_dump_json() for model in models)}]"
