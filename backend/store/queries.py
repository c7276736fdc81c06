"""Reads. Each runs on the database's thread."""

import json
from collections import defaultdict
from functools import cache
from sqlite3 import Connection
from typing import Any

from pydantic import TypeAdapter

from ..model.blocks import Block, MessageBlock, TurnEndBlock
from ..model.events import Event
from ..model.fold import paragraph_break
from ..model.proposals import Proposal
from ..model.sessions import AgentCommand, Option, Session, TurnResult
from ..model.views import SessionSnapshot

_EVENTS_IN_A_PAGE = 500
_IS_ERROR = (
    "json_extract(body, '$.level') = 'error' OR json_extract(body, '$.call.status') = 'failed' "
    "OR json_extract(body, '$.summary.outcome') IN ('failed', 'blocked', 'timed_out')"
)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def last_seq(db: Connection) -> int:
    return db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]


def last_proposal_id(db: Connection) -> int:
    return db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'proposals'").fetchone()[0]


def events(db: Connection, after: int, until: int, session_id: str | None) -> list[Event]:
    """The next page of them."""
    only = "AND session_id = :session" if session_id else ""
    rows = db.execute(
        f"SELECT body FROM events WHERE seq > :after AND seq <= :until {only} ORDER BY seq LIMIT {_EVENTS_IN_A_PAGE}",
        {"after": after, "until": until, "session": session_id},
    )
    return [_adapter(Event).validate_json(body) for (body,) in rows]


def sessions(db: Connection) -> list[Session]:
    return [Session.model_validate_json(body) for (body,) in db.execute("SELECT body FROM sessions")]


def session_ids(db: Connection) -> set[str]:
    return {id for (id,) in db.execute("SELECT id FROM sessions")}


def session(db: Connection, session_id: str) -> Session | None:
    row = db.execute("SELECT body FROM sessions WHERE id = ?", (session_id,)).fetchone()
    return row and Session.model_validate_json(row[0])


def options(db: Connection, session_id: str) -> list[Option]:
    row = db.execute("SELECT options FROM sessions WHERE id = ?", (session_id,)).fetchone()
    return _adapter(list[Option]).validate_json(row[0]) if row else []


def commands(db: Connection, session_id: str) -> list[AgentCommand]:
    row = db.execute("SELECT commands FROM sessions WHERE id = ?", (session_id,)).fetchone()
    return _adapter(list[AgentCommand]).validate_json(row[0]) if row else []


def blocks(db: Connection, session_id: str, start: int, stop: int) -> list[Block]:
    span = (session_id, start, stop)
    pieces: defaultdict[int, list[str]] = defaultdict(list)
    for block, text in db.execute(
        "SELECT block, text FROM texts WHERE session_id = ? AND block >= ? AND block < ? ORDER BY block, piece", span
    ):
        pieces[block].append(text)
    rows = db.execute("SELECT id, body FROM blocks WHERE session_id = ? AND id >= ? AND id < ? ORDER BY id", span)
    return [_adapter(Block).validate_python({**json.loads(body), "text": "".join(pieces[id])}) for id, body in rows]


def block_without_text(body: str) -> Block:
    return _adapter(Block).validate_json(body)


def text(db: Connection, session_id: str, block: int) -> str:
    rows = db.execute("SELECT text FROM texts WHERE session_id = ? AND block = ? ORDER BY piece", (session_id, block))
    return "".join(piece for (piece,) in rows)


def snapshot(db: Connection, session_id: str, limit: int, before: int | None) -> SessionSnapshot | None:
    if not (record := session(db, session_id)):
        return None
    stop = record.blocks if before is None else min(before, record.blocks)
    return SessionSnapshot(
        seq=last_seq(db),
        session=record,
        options=options(db, session_id),
        commands=commands(db, session_id),
        blocks=blocks(db, session_id, stop - limit, stop),
    )


def last_turn(db: Connection, session_id: str) -> int:
    """The turn of the transcript's last block."""
    row = db.execute("SELECT turn FROM blocks WHERE session_id = ? ORDER BY id DESC LIMIT 1", (session_id,)).fetchone()
    return row[0] if row else 0


def turn_blocks(db: Connection, session_id: str, turn: int) -> list[Block]:
    first, last = db.execute(
        "SELECT min(id), max(id) FROM blocks WHERE session_id = ? AND turn = ?", (session_id, turn)
    ).fetchone()
    return [] if first is None else [block for block in blocks(db, session_id, first, last + 1) if block.turn == turn]


def turn_result(db: Connection, session_id: str, turn: int) -> TurnResult | None:
    """None until the turn has ended."""
    text: list[str] = []
    for block in turn_blocks(db, session_id, turn):
        if isinstance(block, MessageBlock) and block.kind == "message":
            if text and not block.continues:
                text.append(paragraph_break(text[-1]))
            text.append(block.text)
        elif isinstance(block, TurnEndBlock):
            return TurnResult(session_id=session_id, text="".join(text), **dict(block.summary))
    return None


def proposals(db: Connection, status: str | None, session_id: str | None) -> list[Proposal]:
    tests = [test for test, given in (("status = :status", status), ("session_id = :session", session_id)) if given]
    rows = db.execute(
        f"SELECT body FROM proposals WHERE {' AND '.join(tests) or 'TRUE'} ORDER BY id",
        {"status": status, "session": session_id},
    )
    return [Proposal.model_validate_json(body) for (body,) in rows]


def proposal(db: Connection, proposal_id: int) -> Proposal | None:
    row = db.execute("SELECT body FROM proposals WHERE id = ?", (proposal_id,)).fetchone()
    return row and Proposal.model_validate_json(row[0])


def spent_since(db: Connection, timestamp: float) -> dict[str, float]:
    """By currency."""
    return dict(db.execute("SELECT currency, sum(amount) FROM spending WHERE at >= ? GROUP BY currency", (timestamp,)))


def spending_by_day(db: Connection, timestamp: float) -> list[tuple[str, str, str, float]]:
    """The local day, the session, the currency and the amount."""
    return db.execute(
        "SELECT date(at, 'unixepoch', 'localtime') AS day, session_id, currency, sum(amount) FROM spending "
        "WHERE at >= ? GROUP BY day, session_id, currency",
        (timestamp,),
    ).fetchall()


def last_blocks(db: Connection, session_id: str, limit: int, errors_only: bool) -> list[tuple[Block, float, bool]]:
    """Oldest first, each with its time and whether it tells of an error."""
    rows = db.execute(
        f"SELECT id, at, coalesce({_IS_ERROR}, 0) AS bad FROM blocks WHERE session_id = ? AND (bad OR NOT ?) "
        "ORDER BY id DESC LIMIT ?",
        (session_id, errors_only, limit),
    ).fetchall()
    return [(blocks(db, session_id, id, id + 1)[0], at, bool(bad)) for id, at, bad in reversed(rows)]


def last_words(db: Connection, session_id: str) -> Block | None:
    """Of the last turn, the latest block that may say what holds the session up: an open tool call, or an end."""
    row = db.execute(
        "SELECT id FROM blocks WHERE session_id = ? AND turn = ? AND (json_extract(body, '$.kind') = 'turn_end' "
        "OR json_extract(body, '$.level') = 'error' "
        "OR json_extract(body, '$.call.status') IN ('pending', 'in_progress')) ORDER BY id DESC LIMIT 1",
        (session_id, last_turn(db, session_id)),
    ).fetchone()
    return row and blocks(db, session_id, row[0], row[0] + 1)[0]
