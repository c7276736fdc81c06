"""The lines that are being carried out."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from ...backend.errors import ForedeckError


class Job(NamedTuple):
    title: str
    task: asyncio.Task[bool]
    """Its result says whether the work succeeded."""
    started: float


class Jobs:
    def __init__(self, on_failure: Callable[[ForedeckError], None], on_change: Callable[[], None]) -> None:
        self.running: list[Job] = []
        self._on_failure = on_failure
        self._on_change = on_change

    def start(self, title: str, work: Callable[[], Awaitable[Any]]) -> asyncio.Task[bool]:
        job = Job(title, asyncio.create_task(self._attempt(work)), time.monotonic())
        self.running.append(job)
        job.task.add_done_callback(lambda _: self._ended(job))
        return job.task

    async def cancel_all(self) -> None:
        tasks = [job.task for job in self.running]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _ended(self, job: Job) -> None:
        self.running.remove(job)
        self._on_change()

    async def _attempt(self, work: Callable[[], Awaitable[Any]]) -> bool:
        try:
            await work()
        except Exception as error:  # One bad line must not end the REPL.
            self._on_failure(ForedeckError.of(error))
            return False
        return True
