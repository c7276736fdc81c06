"""The record of what happened to a workspace: each turn, each undo, and each redo."""

import json
from dataclasses import asdict, dataclass, field
from sqlite3 import Connection
from typing import Any, Literal

from .shadow import Change, Version


@dataclass
class Step:
    session_id: str
    workspace: str
    turn: int
    """For an undo or a redo, the turn that it is about."""
    kind: Literal["turn", "undo", "redo"]
    started: float
    ended: float | None = None
    changes: list[Change] = field(default_factory=list[Change])
    title: str = ""
    before: str | None = None
    """The snapshot that a turn began with, until it has ended."""
    skipped: list[str] = field(default_factory=list[str])
    named: list[str] = field(default_factory=list[str])
    """The paths that the turn's tool calls said they changed."""
    shared: dict[str, str] = field(default_factory=dict[str, str])
    """Paths that another session changed at the same time, each with that session's id."""
    taken: dict[str, list[int] | None] = field(default_factory=dict[str, list[int] | None])
    """Of an undo: the hunks that it took back in each path, or None for the whole file."""
    id: int | None = None


def save(db: Connection, step: Step) -> None:
    row = (step.id, step.session_id, step.workspace, step.started, step.ended, json.dumps(asdict(step)))
    step.id = db.execute("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid


def drop(db: Connection, step: Step) -> None:
    db.execute("DELETE FROM steps WHERE id = ?", (step.id,))


def of_session(db: Connection, session_id: str) -> list[Step]:
    return _where(db, "session_id = ?", session_id)


def of_workspace(db: Connection, workspace: str, ended_after: float = 0) -> list[Step]:
    return _where(db, "workspace = ? AND (ended IS NULL OR ended >= ?)", workspace, ended_after)


def unfinished(db: Connection) -> list[Step]:
    return _where(db, "ended IS NULL")


def expire(db: Connection, moment: float, session_id: str | None = None) -> set[str]:
    """Delete the steps from before the moment, and all of the session's. Returns their workspaces."""
    which, values = "FROM steps WHERE ended < ? OR session_id = ?", (moment, session_id)
    workspaces = {workspace for (workspace,) in db.execute(f"SELECT workspace {which}", values)}
    db.execute(f"DELETE {which}", values)
    return workspaces


def _where(db: Connection, test: str, *values: Any) -> list[Step]:
    found: list[Step] = []
    for id, body in db.execute(f"SELECT id, body FROM steps WHERE {test} ORDER BY id", values):
        fields: dict[str, Any] = {**json.loads(body), "id": id}
        fields["changes"] = [
            Change(path, old and Version(*old), new and Version(*new)) for path, old, new in fields["changes"]
        ]
        found.append(Step(**fields))
    return found
