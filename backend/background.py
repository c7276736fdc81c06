"""Work that goes on beside the event loop's: in tasks that no one awaits, and on threads."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

logger = logging.getLogger(__name__)


class Background:
    """Work that no caller waits for. It is kept from the garbage collector, and its failures are logged."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    async def drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("Background work failed", exc_info=error)


async def happens(event: asyncio.Event, within: float) -> bool:
    try:
        async with asyncio.timeout(within):
            return await event.wait()
    except TimeoutError:
        return False


async def finish_in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `asyncio.to_thread`, but a cancel waits for the thread, so a lock around the call holds until it is done."""
    return await _finish(asyncio.ensure_future(asyncio.to_thread(work, *args, **kwargs)))


async def finish_apart(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The same on a thread of its own, for what may wait on a lock or a network. The shared threads are few."""
    pool = ThreadPoolExecutor(1)
    running = asyncio.wrap_future(pool.submit(work, *args, **kwargs))
    pool.shutdown(wait=False)
    return await _finish(running)


async def _finish(running: asyncio.Future[T]) -> T:
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise


async def end(task: asyncio.Task[Any]) -> None:
    """It is cancelled only once, so that it can clean up."""
    if not task.cancelling():
        task.cancel()
    await asyncio.wait([task])
