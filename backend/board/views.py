"""What follows from the whole of a board: blockers, liveness, a snapshot. These calls block."""

import socket
from collections.abc import Sequence
from datetime import datetime, timedelta

from ..errors import Code, ForedeckError
from ..model.board import COLUMNS, Blocker, BoardSnapshot, BoardStatus, Card, Task, Worker
from .store import TRAIL, Store

_SILENCE, _FORGOTTEN = timedelta(minutes=15), timedelta(days=1)
_LONGEST_ON_A_CARD = 2000


def cards(store: Store, tasks: Sequence[Task]) -> list[Card]:
    known = {task.id: Blocker(id=task.id, column=task.column) for task in tasks}
    waiting = [task for task in tasks if task.status in ("pending", "failed")]
    for id in {id for task in waiting for id in task.after} - known.keys():
        earlier = prerequisite(store, id)
        known[id] = Blocker(id=id, column=earlier.column if earlier else "missing")
    blockers = {task.id: [known[id] for id in task.after if known[id].column != "done"] for task in waiting}
    return [Card(**vars(task), in_column=task.column, blockers=blockers.get(task.id, [])) for task in tasks]


def prerequisite(store: Store, id: str) -> Task | None:
    """A damaged one holds up what waits for it, and nothing else."""
    try:
        return store.get(id)
    except ForedeckError as error:
        if error.code != Code.CONFIG_INVALID:
            raise
        return None


def workers(store: Store) -> list[Worker]:
    now, held = store.now(), {task.agent: task.id for task in store.tasks("doing")}
    recent = (w for w in store.workers() if w.id in held or (w.heartbeat_at and now - w.heartbeat_at < _FORGOTTEN))
    found = (w.model_copy(update={"alive": _is_alive(w, now), "task": held.get(w.id)}) for w in recent)
    return sorted(found, key=lambda worker: (not worker.alive, worker.id))


def status(store: Store) -> BoardStatus:
    return BoardStatus(id=store.name, counts=store.counts(), workers=workers(store))


def cursor(store: Store) -> int:
    return next((line.cursor for line in store.last(TRAIL, 1)), 0)


def snapshot(store: Store, limit: int) -> BoardSnapshot:
    seq = cursor(store)  # First, so that what changes meanwhile comes after it.
    tasks = {task.id: _brief(task) for column in COLUMNS for task in store.tasks(column, limit)}
    shown = cards(store, sorted(tasks.values(), key=lambda task: COLUMNS.index(task.column)))
    return BoardSnapshot(**vars(status(store)), seq=seq, cards=shown, problems=store.problems()[:limit])


def _brief(task: Task) -> Task:
    error = task.last_error and task.last_error[:_LONGEST_ON_A_CARD]
    description = task.description.strip()[:_LONGEST_ON_A_CARD]
    return task.model_copy(update={"result": None, "description": description, "last_error": error})


def _is_alive(worker: Worker, now: datetime) -> bool:
    """On its own machine, a worker is known to be dead as soon as its process is."""
    if worker.stopped or not worker.heartbeat_at or now - worker.heartbeat_at > _SILENCE:
        return False
    if worker.host != socket.gethostname() or worker.pid <= 0:
        return True
    from ..processes.family import is_running

    return is_running((worker.pid, worker.process_started))
