"""Copies a board from one store to another. Each part goes on from where an interrupted copy left it."""

from collections.abc import Awaitable, Callable

from ..background import finish_apart
from ..errors import Code, ForedeckError
from ..model.board import Task
from .board import Board
from .store import MESSAGES, TRAIL, Step, log_of

_BATCH = 200


async def copy_board(source: Board, target: Board, progress: Callable[[int, int], Awaitable[None]]) -> int:
    if source.store.name == target.store.name:
        raise ForedeckError(Code.VALIDATION, f"{source.store.name} is the board itself.", field="target")
    tasks = {task.id: task for task in map(_unclaimed, await source.tasks())}
    if len(tasks) < sum((await source.status()).counts.values()):
        message = "Some of the board's files cannot be read as tasks. Mend them, or have `serve` set them aside."
        raise ForedeckError(Code.CONFIG_INVALID, message, suggested_command="foredeck board")
    present = {task.id: task for task in await target.tasks()}
    if other := next((id for id, task in present.items() if tasks.get(id) != task), None):
        message = f"{target.store.name} already has tasks of its own, such as {other}. Copy to an empty board."
        raise ForedeckError(Code.FILE_EXISTS, message, field="target")

    def add(batch: list[Task]) -> None:
        for task in batch:
            if not target.store.add(Step(task)):
                raise ForedeckError(Code.FILE_EXISTS, f"{target.store.name} has another task {task.id}.")

    missing = [task for id, task in tasks.items() if id not in present]
    for start in range(0, len(missing), _BATCH):
        await progress(len(present) + start, len(tasks))
        await finish_apart(add, missing[start : start + _BATCH])
    workers = await finish_apart(source.store.workers)
    for worker in workers:
        await finish_apart(target.store.put_worker, worker.model_copy(update={"stopped": True}))
    for stream in (TRAIL, MESSAGES, *(log_of(worker.id) for worker in workers)):
        await _copy_lines(source, target, stream)
    return len(tasks)


def _unclaimed(task: Task) -> Task:
    """No worker is running, so a task that is being done has been abandoned."""
    freed = {"status": "pending", "claim": None, "lease_expires_at": None}
    return task.model_copy(update=freed) if task.status == "doing" else task


async def _copy_lines(source: Board, target: Board, stream: str) -> None:
    copied = sum([len(batch) async for batch in target.lines(stream, 0)])
    async for batch in source.lines(stream, 0):
        if rest := batch[copied:]:
            await finish_apart(target.store.append, stream, [line.text for line in rest])
        copied = max(0, copied - len(batch))
