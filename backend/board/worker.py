"""A worker: register, claim, run under a renewed lease, report. It runs in its own process or in the daemon."""

import asyncio
import logging
import os
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NoReturn, TypeVar

from ..background import finish_apart, happens
from ..errors import Code, ForedeckError
from ..model.board import Task, Work, Worker
from ..model.phrases import headline
from ..processes.family import identify
from . import transitions
from .board import Board
from .transitions import ClaimLost

T = TypeVar("T")

_HEARTBEAT_SECONDS = 30
_LOOK_SECONDS = 0.1
"""However busy the board, a running task's claim is looked at no more often."""
_RETRY_SECONDS = 0.5
_LOST = "it was cancelled, or its lease was taken back"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    text: str


@dataclass(frozen=True)
class Failure:
    reason: str
    output: str | None = None
    retry: bool = True
    """False where another attempt could only end the same way."""
    stops_worker: ForedeckError | None = None
    """Where the fault is the worker's, such as a missing login: the task is given back, and the loop raises this."""


@dataclass
class Run:
    """What an executor is given."""

    board: Board
    worker: Worker
    task: Task
    log: Callable[[str], Awaitable[None]]
    """Adds lines to the worker's log."""

    async def update_work(self, work: Work) -> None:
        """It waits out a store that is out of reach."""
        self.task = await _persist(lambda: self.board.update_work(self.task, work))


Executor = Callable[[Run], Awaitable[Result | Failure]]
"""It is cancelled if the claim is lost or the worker stops, and is waited for while it cleans up. An exception
counts as a failure."""


@dataclass
class WorkerLoop:
    board: Board
    worker: Worker
    """Its id, capabilities, agent and team. The rest is filled in."""
    executor: Executor
    poll: float = 5
    lease: float = 120
    slots: AbstractAsyncContextManager[object] | None = None
    """Shared by workers whose work in progress is limited. One is held from a claim to its end."""
    on_log: Callable[[str], Awaitable[None]] | None = None

    async def run(self) -> NoReturn:
        """Until cancelled, which gives its task back."""
        await self.register()
        await self.work()

    async def register(self) -> None:
        id, host, now = self.worker.id, socket.gethostname(), await finish_apart(self.board.store.now)
        for other in await self.board.workers():
            # Of another machine's process, nothing is known but its heartbeat.
            is_fresh = other.heartbeat_at and now - other.heartbeat_at < timedelta(seconds=3 * _HEARTBEAT_SECONDS)
            if other.id == id and other.alive and (other.host == host or is_fresh):
                message = f"Worker {id} is already running, as process {other.pid} on {other.host}. Choose another id."
                raise ForedeckError(Code.WORKER_CONFLICT, message, field="id")
        pid, started = identify(os.getpid()).pop()
        self.worker = self.worker.model_copy(update={"host": host, "pid": pid, "process_started": started})
        await self._beat()
        await self.board.note("worker_started", None, id, ", ".join(self.worker.capabilities))
        for task in await self.board.tasks("doing"):
            if task.agent == id:
                with suppress(ClaimLost):
                    await self.board.change(task.id, transitions.take_back(task, f"Worker {id} died."))

    async def work(self) -> NoReturn:
        """After `register`."""
        beating = asyncio.create_task(self._keep_beating())
        try:
            with self.board.bell() as bell:
                roles = f" for {', '.join(self.worker.capabilities)}" * bool(self.worker.capabilities)
                await self._say(f"{self.worker.id} waits for tasks{roles} on {self.board.store.name}")
                while True:
                    async with self.slots or nullcontext():
                        bell.clear()
                        if task := await self._claim():
                            await self._see_through(task, bell)
                    if not task:
                        await happens(bell, self.poll)
        finally:
            beating.cancel()
            await asyncio.wait([beating])
            await self.sign_off()

    async def sign_off(self) -> None:
        with suppress(ForedeckError, OSError):
            await self._beat(stopped=True)
            await self.board.note("worker_stopped", None, self.worker.id)
            await self._say(f"{self.worker.id} stopped")

    async def _claim(self) -> Task | None:
        claiming = asyncio.ensure_future(self.board.claim(self.worker.id, self.worker.capabilities, self.lease))
        try:
            return await asyncio.shield(claiming)
        except asyncio.CancelledError:
            with suppress(ForedeckError, OSError):
                if task := await claiming:
                    await self.board.give_back(task)
            raise
        except ForedeckError as error:
            if error.code != Code.BOARD_UNAVAILABLE:
                raise
            await self._say(error.message)
            return None

    async def _see_through(self, task: Task, bell: asyncio.Event) -> None:
        running = asyncio.create_task(self._execute(task))
        keeping = asyncio.create_task(self._keep_claim(task, bell))
        try:
            try:
                await asyncio.wait((running, keeping), return_when=asyncio.FIRST_COMPLETED)
            finally:
                running.cancel()
                try:
                    await asyncio.wait([running])  # The lease is kept while it cleans up.
                finally:
                    keeping.cancel()
                await asyncio.wait([keeping])
            if running.cancelled() and keeping.cancelled():
                await self._report(task, Failure("The run was cancelled."))
            elif running.cancelled():
                await self._say(f"task {task.id} stopped: {_LOST}")
            else:
                await self._report(task, running.result())
        except asyncio.CancelledError:
            has_ended = running.done() and not running.cancelled()
            with suppress(ForedeckError, OSError):
                if has_ended and isinstance(outcome := running.result(), Result):
                    await self.board.complete(task, outcome.text)
                else:
                    await self.board.give_back(task)
                    await self._say(f"task {task.id} given back")
            raise

    async def _execute(self, task: Task) -> Result | Failure:
        try:
            await self._say(f"task {task.id} claimed: {headline(task.description)}")
            return await self.executor(Run(self.board, self.worker, task, self._log))
        except Exception as error:
            return Failure(ForedeckError.logged(error, logger, f"Task {task.id}").message)

    async def _report(self, task: Task, outcome: Result | Failure) -> None:
        board = self.board
        if isinstance(outcome, Failure) and outcome.stops_worker:
            with suppress(ClaimLost):
                await _persist(lambda: board.give_back(task))
            await self._say(f"task {task.id} given back: {headline(outcome.reason, 200)}")
            raise outcome.stops_worker
        try:
            if isinstance(outcome, Result):
                await _persist(lambda: board.complete(task, outcome.text))
                await self._say(f"task {task.id} done")
            else:
                left = await _persist(lambda: board.fail(task, outcome.reason, outcome.output, retry=outcome.retry))
                again = ", and will be tried again" * (left.status == "pending")
                await self._say(f"task {task.id} failed{again}: {headline(outcome.reason, 200)}")
        except ClaimLost:
            await _persist(lambda: board.note("result_refused", task.id, self.worker.id, _LOST))
            await self._say(f"task {task.id}'s result was refused: {_LOST}")

    async def _keep_claim(self, task: Task, bell: asyncio.Event) -> None:
        """It returns when the claim is lost. The wall clock is used because the other stops while a laptop sleeps."""
        renewed, every = time.time(), self.lease / 3
        while True:
            await asyncio.sleep(min(_LOOK_SECONDS, every))
            await happens(bell, min(self.poll, max(0, renewed + every - time.time())))
            bell.clear()
            try:
                if abs(time.time() - renewed) >= every:
                    await self.board.renew(task, self.lease)
                    renewed = time.time()
                elif not transitions.holds(task, await self.board.get(task.id)):
                    return
            except ClaimLost:
                return
            except (ForedeckError, OSError):  # The next renewal settles it.
                continue

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            with suppress(ForedeckError, OSError):
                await self._beat()

    async def _beat(self, *, stopped: bool = False) -> None:
        store = self.board.store
        await finish_apart(
            lambda: store.put_worker(self.worker.model_copy(update={"heartbeat_at": store.now(), "stopped": stopped}))
        )

    async def _say(self, text: str) -> None:
        await self._log(f"{datetime.now():%Y-%m-%d %H:%M:%S} {text}")

    async def _log(self, text: str) -> None:
        """A log that cannot be written stops no work."""
        with suppress(ForedeckError, OSError):
            await self.board.log(self.worker.id, text)
        if self.on_log:
            with suppress(OSError):
                await self.on_log(text.removesuffix("\n"))


async def _persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Finished work is not thrown away because the store is restarting."""
    while True:
        try:
            return await attempt()
        except ForedeckError as error:
            if error.code != Code.BOARD_UNAVAILABLE:
                raise
        await asyncio.sleep(_RETRY_SECONDS)
