"""Every way in which a task changes. The stores only make these atomic."""

from datetime import datetime, timedelta
from typing import Any

from ..errors import Code, ForedeckError
from ..model.board import MOST_ATTEMPTS, Column, Task, Work
from ..model.events import TrailKind
from ..model.phrases import headline
from ..redaction import scrub
from .store import Step, Transition

_LONGEST_RESULT = 100_000
_UNCLAIMED = {"claim": None, "lease_expires_at": None}
_AFRESH = {"status": "pending", "retry_count": 0, "release_count": 0, "last_error": None, "result": None, **_UNCLAIMED}


class ClaimLost(ForedeckError):
    """The run no longer holds its task: it was cancelled, or its lease was taken back."""

    def __init__(self, id: str) -> None:
        super().__init__(Code.TASK_WRONG_STATE, f"Task {id} was cancelled, or its lease was taken back.")


def holds(run: Task, task: Task | None) -> bool:
    """`run` is the task as its claim returned it."""
    return task is not None and task.status == "doing" and task.claim == run.claim


def claim(worker: str, token: str, lease: float) -> Transition:
    def step(task: Task, now: datetime) -> Step:
        taken = {"agent": worker, "claim": token, "lease_expires_at": now + timedelta(seconds=lease)}
        return _step(task, now, "task_claimed", headline(task.description), status="doing", **taken)

    return step


def renew(run: Task, lease: float) -> Transition:
    def step(task: Task, now: datetime) -> Step:
        return Step(_held(run, task).model_copy(update={"lease_expires_at": now + timedelta(seconds=lease)}))

    return step


def update_work(run: Task, work: Work) -> Transition:
    return lambda task, now: _step(_held(run, task), now, "task_updated", work=work)


def complete(run: Task, result: str) -> Transition:
    def step(task: Task, now: datetime) -> Step:
        if task.status == "done" and task.claim == run.claim:  # The store took it, but its answer was lost.
            return Step(task)
        done = {"result": _storable(result), "last_error": None, "lease_expires_at": None}
        return _step(_held(run, task), now, "task_done", status="done", **done)

    return step


def fail(run: Task, reason: str, output: str | None, *, retry: bool) -> Transition:
    def step(task: Task, now: datetime) -> Step:
        count, why = _held(run, task).retry_count + 1, _storable(reason)
        noted = {"retry_count": count, "last_error": why, "result": output and _storable(output), **_UNCLAIMED}
        if retry and count < MOST_ATTEMPTS:
            return _step(task, now, "task_requeued", why, status="pending", **noted)
        return _step(task, now, "task_failed", why, status="failed", **noted)

    return step


def give_back(run: Task) -> Transition:
    """A worker that is told to stop is no fault of the task's, so nothing is counted."""
    why = "Its worker was stopped."
    return lambda task, now: _step(_held(run, task), now, "task_released", why, status="pending", **_UNCLAIMED)


def take_back(seen: Task, why: str) -> Transition:
    """From a worker that is gone. One that has renewed its lease since `seen` was read keeps the task."""

    def step(task: Task, now: datetime) -> Step:
        if _held(seen, task).lease_expires_at != seen.lease_expires_at:
            raise ClaimLost(task.id)
        noted = {"release_count": (count := task.release_count + 1), "last_error": why, **_UNCLAIMED}
        if count < MOST_ATTEMPTS:
            return _step(task, now, "task_released", why, status="pending", **noted)
        return _step(task, now, "task_failed", why, status="failed", **noted)

    return step


def cancel(reason: str | None) -> Transition:
    def step(task: Task, now: datetime) -> Step:
        _require(task, "cancelled", "pending", "doing", "review")
        why = f"cancelled: {_storable(reason)}" if reason else "cancelled"
        return _step(task, now, "task_cancelled", why, status="failed", last_error=why, **_UNCLAIMED)

    return step


def retry(task: Task, now: datetime) -> Step:
    return _step(_require(task, "retried", "failed"), now, "task_retried", **_AFRESH)


def edit(changes: dict[str, Any]) -> Transition:
    def step(task: Task, now: datetime) -> Step:
        return _step(_require(task, "edited", "pending", "failed"), now, "task_edited", ", ".join(changes), **changes)

    return step


def revise(comments: list[str]) -> Transition:
    def step(task: Task, now: datetime) -> Step:
        _require(task, "revised", "review", "failed")
        work = (task.work or Work()).model_copy(update={"comments": [_storable(comment) for comment in comments]})
        return _step(task, now, "task_revised", " ".join(work.comments), work=work, **_AFRESH)

    return step


def mark_merged(commit: str, work: Work | None = None) -> Transition:
    """`work` takes the place of what the task has."""

    def step(task: Task, now: datetime) -> Step:
        had = _require(task, "merged", "review").work or Work()
        return _step(task, now, "task_merged", commit, work=(work or had).model_copy(update={"merged": commit}))

    return step


def _step(task: Task, now: datetime, kind: TrailKind, text: str = "", /, **changes: Any) -> Step:
    return Step(task.model_copy(update={**changes, "updated_at": now}), kind, headline(text, 200))


def _held(run: Task, task: Task) -> Task:
    if not holds(run, task):
        raise ClaimLost(task.id)
    return task


def _require(task: Task, verb: str, *columns: Column) -> Task:
    if task.column not in columns:
        *others, last = (column.replace("review", "in review") for column in columns)
        allowed = f"{', '.join(others)} or {last}" if others else last
        now = task.column.replace("review", "in review")
        message = f"Task {task.id} is {now}; only one that is {allowed} can be {verb}."
        raise ForedeckError(
            Code.TASK_WRONG_STATE,
            message,
            status=task.status,
            column=task.column,
            suggested_command=f"foredeck task show {task.id}",
        )
    return task


def _storable(text: str) -> str:
    """The end of a long output is the part that says how it went."""
    kept = text if len(text) <= _LONGEST_RESULT else "…" + text[1 - _LONGEST_RESULT :]
    return scrub(kept).encode(errors="replace").decode()
