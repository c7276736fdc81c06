"""The board's tables. Every time is the database's own, so that the machines' clocks need not agree."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any, LiteralString

import psycopg

from ...errors import too_new
from ...model.board import COLUMNS, RANKS, Column, Task, Worker
from ..store import TRAIL, Line, Step, Store, Transition
from .link import Connection, Link

FORMAT_VERSION = 1
_RECONNECT_SECONDS = 0.5

# One probe of the index for each role, so that a long queue for other roles costs nothing.
_CLAIM = """
SELECT first.task::text, clock_timestamp() FROM unnest(%s::text[]) AS wanted(role), LATERAL (
    SELECT task, rank, created_at, id FROM foredeck.tasks AS t
    WHERE stage = 'pending' AND role = wanted.role AND (after = '{}' OR cardinality(after) = (
        SELECT count(*) FROM unnest(t.after) AS needed(id)
        WHERE (SELECT stage FROM foredeck.tasks WHERE id = needed.id) = 'done'))
    ORDER BY rank, created_at, id LIMIT 1 FOR UPDATE OF t SKIP LOCKED
) AS first ORDER BY rank, created_at, id LIMIT 1"""
_INSERT = """
INSERT INTO foredeck.tasks (stage, role, rank, created_at, updated_at, after, task, id)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING"""
_UPDATE = """
UPDATE foredeck.tasks SET (stage, role, rank, created_at, updated_at, after, task) = (%s, %s, %s, %s, %s, %s, %s)
WHERE id = %s"""
_APPEND = "INSERT INTO foredeck.lines (stream, line) SELECT %s, unnest(%s::text[])"
_NEXT_ID = """
SELECT n, EXISTS (SELECT FROM foredeck.tasks WHERE id = n::text) FROM nextval('foredeck.task_numbers') AS n"""
_PASS_COPIED_IDS = """
SELECT setval('foredeck.task_numbers', greatest(max(id::bigint), nextval('foredeck.task_numbers')))
FROM foredeck.tasks WHERE id ~ '^[0-9]{1,9}$'"""


class Database(Store):
    def __init__(self, address: str, env: Mapping[str, str]) -> None:
        self._link = Link(address, env)
        self.name, self.address = self._link.name, address

    def make(self) -> bool:
        def create(connection: Connection) -> bool:
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('foredeck'))")
            made = "SELECT FROM pg_tables WHERE schemaname = 'foredeck' AND tablename = 'format'"
            if is_new := not connection.execute(made).rowcount:
                connection.execute(files(__package__ or "").joinpath("schema.sql").read_bytes())
            return is_new

        is_new = self._link.write(create)
        self.verify()
        return is_new

    def verify(self) -> None:
        if (version := self._rows("SELECT max(version) FROM foredeck.format")[0][0]) != FORMAT_VERSION:
            raise too_new(self.name, version, FORMAT_VERSION)

    def now(self) -> datetime:
        return self._rows("SELECT clock_timestamp()")[0][0].astimezone(UTC)

    def new_id(self) -> str:
        while True:
            ((number, is_taken),) = self._rows(_NEXT_ID)
            if not is_taken:
                return str(number)
            self._rows(_PASS_COPIED_IDS)

    def add(self, step: Step) -> bool:
        return self._link.write(lambda connection: _save(connection, _INSERT, step))

    def get(self, id: str) -> Task | None:
        rows = [] if "\0" in id else self._rows("SELECT task::text FROM foredeck.tasks WHERE id = %s", id)
        return Task.model_validate_json(rows[0][0]) if rows else None

    def change(self, id: str, transition: Transition) -> Task | None:
        query = "SELECT task::text, clock_timestamp() FROM foredeck.tasks WHERE id = %s FOR UPDATE"
        return None if "\0" in id else self._change(query, id, transition)

    def claim(self, capabilities: list[str], transition: Transition) -> Task | None:
        return self._change(_CLAIM, list({"", *map(str.lower, capabilities)}), transition)

    def tasks(self, column: Column, limit: int | None = None) -> list[Task]:
        select = "SELECT task::text FROM foredeck.tasks WHERE stage"
        if column == "pending":
            rows = self._rows(select + " = 'pending' ORDER BY rank, created_at, id LIMIT %s", limit)
        else:
            rows = self._rows(select + " = %s AND stage <> 'pending' ORDER BY updated_at DESC LIMIT %s", column, limit)
        return [Task.model_validate_json(text) for (text,) in rows]

    def counts(self) -> dict[Column, int]:
        found = {stage: count for stage, count in self._rows("SELECT stage, count(*) FROM foredeck.tasks GROUP BY 1")}  # noqa: C416
        return {column: found.get(column, 0) for column in COLUMNS}

    def workers(self) -> list[Worker]:
        return [Worker.model_validate_json(text) for (text,) in self._rows("SELECT worker::text FROM foredeck.workers")]

    def put_worker(self, worker: Worker) -> None:
        query = "INSERT INTO foredeck.workers VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET worker = excluded.worker"
        record = worker.model_dump_json(exclude={"alive", "task"})
        self._link.write(lambda connection: connection.execute(query, [worker.id, record]))

    def append(self, stream: str, lines: list[str]) -> None:
        self._link.write(lambda connection: connection.execute(_APPEND, [stream, lines]))

    def read(self, stream: str, since: int, limit: int) -> list[Line]:
        query = "SELECT seq, line FROM foredeck.lines WHERE stream = %s AND seq > %s ORDER BY seq LIMIT %s"
        return [Line(*row) for row in self._rows(query, stream, since, limit)]

    def last(self, stream: str, limit: int) -> list[Line]:
        query = "SELECT seq, line FROM foredeck.lines WHERE stream = %s ORDER BY seq DESC LIMIT %s"
        return [Line(*row) for row in reversed(self._rows(query, stream, limit))]

    def watch(self, wake: Callable[[], None], stop: threading.Event) -> None:
        while not stop.is_set():
            with suppress(psycopg.Error), self._link.connect() as connection:
                connection.execute("LISTEN foredeck")
                wake()  # For whatever happened while no one listened.
                while not stop.is_set():
                    if list(connection.notifies(timeout=0.2, stop_after=1)):
                        wake()
                        stop.wait(0.01)  # On a busy board, one wake-up serves for many.
            stop.wait(_RECONNECT_SECONDS)

    def close(self) -> None:
        self._link.close()

    def _rows(self, query: LiteralString, *values: Any) -> list[tuple[Any, ...]]:
        return self._link.read(lambda connection: connection.execute(query, values or None).fetchall())

    def _change(self, query: LiteralString, value: Any, transition: Transition) -> Task | None:
        def change(connection: Connection) -> Task | None:
            if not (row := connection.execute(query, [value]).fetchone()):
                return None
            step = transition(Task.model_validate_json(row[0]), row[1].astimezone(UTC))
            _save(connection, _UPDATE, step)
            return step.task

        return self._link.write(change)


def _save(connection: Connection, query: LiteralString, step: Step) -> bool:
    task = step.task
    queued = [task.column, task.role.lower(), RANKS[task.priority], task.created_at, task.updated_at, task.after]
    if (is_saved := connection.execute(query, [*queued, task.model_dump_json(), task.id]).rowcount > 0) and step.kind:
        connection.execute(_APPEND, [TRAIL, [step.line(task.updated_at)]])
    return is_saved
