"""A board, whichever store holds it."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncGenerator, Generator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ..background import finish_apart, happens
from ..errors import Code, ForedeckError
from ..model.board import COLUMNS, BoardSnapshot, BoardStatus, Card, Column, Message, Priority, Task, Work, Worker
from ..model.events import TrailEvent, TrailKind
from ..model.phrases import headline
from ..redaction import scrub
from . import transitions, views
from .store import MESSAGES, TRAIL, Line, Step, Store, Transition, log_of, trail_events, trail_line

_BATCH = 1000
_LONGEST_TASK = 1 << 20
_LONGEST_MESSAGE = 100_000

logger = logging.getLogger(__name__)


class Board:
    """A method that takes a `run`, the task as `claim` returned it, raises `ClaimLost` once that claim has ended."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._bells: set[asyncio.Event] = set()
        self._watcher: threading.Thread | None = None
        self._closed = threading.Event()

    async def close(self) -> None:
        self._closed.set()
        if self._watcher:
            await finish_apart(self._watcher.join, 2)
        await finish_apart(self.store.close)

    async def create(
        self,
        description: str,
        *,
        role: str = "",
        priority: Priority = "normal",
        metadata: dict[str, str] | None = None,
        after: Sequence[str] = (),
        check: str | None = None,
    ) -> Task:
        fields = {"description": description, "role": role, "priority": priority, "check": check or None}

        def add() -> Task:
            now, known = self.store.now(), self._prerequisites(None, after)
            draft = {"id": "", "created_at": now, "updated_at": now, "after": known, "metadata": metadata or {}}
            task = Task.model_validate(draft | fields)
            if len(task.model_dump_json()) > _LONGEST_TASK:
                raise ForedeckError(Code.VALIDATION, "A task may take 1 MiB, its metadata included.", field="metadata")
            while True:
                task = task.model_copy(update={"id": self.store.new_id()})
                if self.store.add(Step(task, "task_created", headline(description))):
                    return task

        return await finish_apart(add)

    async def edit(self, id: str, **changes: Any) -> Task:
        if "after" in changes:
            changes["after"] = await finish_apart(self._prerequisites, id, changes["after"])
        return await self.change(id, transitions.edit(changes))

    async def get(self, id: str) -> Task:
        return _found(id, await finish_apart(self.store.get, id))

    async def tasks(self, *columns: Column) -> list[Task]:
        """By default of every column. One that moves meanwhile is listed once."""

        def gather() -> list[Task]:
            return list({t.id: t for column in columns or COLUMNS for t in self.store.tasks(column)}.values())

        return await finish_apart(gather)

    async def cards(self, tasks: Sequence[Task]) -> list[Card]:
        return await finish_apart(views.cards, self.store, tasks)

    async def card(self, task: Task) -> Card:
        return (await self.cards([task]))[0]

    async def status(self) -> BoardStatus:
        return await finish_apart(views.status, self.store)

    async def snapshot(self, limit: int) -> BoardSnapshot:
        """With at most `limit` cards of each column."""
        return await finish_apart(views.snapshot, self.store, limit)

    async def workers(self) -> list[Worker]:
        return await finish_apart(views.workers, self.store)

    async def retry(self, id: str) -> Task:
        return await self.change(id, transitions.retry)

    async def cancel(self, id: str, reason: str | None = None) -> Task:
        return await self.change(id, transitions.cancel(reason))

    async def revise(self, id: str, comments: list[str]) -> Task:
        """From review, or from failed, back to pending. Its work stays, with the comments for the next attempt."""
        return await self.change(id, transitions.revise(comments))

    async def mark_merged(self, id: str, commit: str, work: Work | None = None) -> Task:
        return await self.change(id, transitions.mark_merged(commit, work))

    async def claim(self, worker: str, capabilities: list[str], lease: float) -> Task | None:
        step = transitions.claim(worker, os.urandom(8).hex(), lease)
        return await finish_apart(self.store.claim, capabilities, step)

    async def renew(self, run: Task, lease: float) -> Task:
        return await self._under_claim(run, transitions.renew(run, lease))

    async def update_work(self, run: Task, work: Work) -> Task:
        return await self._under_claim(run, transitions.update_work(run, work))

    async def complete(self, run: Task, result: str) -> Task:
        return await self._under_claim(run, transitions.complete(run, result))

    async def fail(self, run: Task, reason: str, output: str | None = None, *, retry: bool = True) -> Task:
        return await self._under_claim(run, transitions.fail(run, reason, output, retry=retry))

    async def give_back(self, run: Task) -> Task:
        return await self._under_claim(run, transitions.give_back(run))

    async def change(self, id: str, transition: Transition) -> Task:
        return _found(id, await finish_apart(self.store.change, id, transition))

    async def note(self, kind: TrailKind, task: str | None, worker: str | None, text: str = "") -> None:
        """Add to the trail something that changes no task."""
        await finish_apart(self._note, kind, task, worker, text)

    async def cursor(self) -> int:
        return await finish_apart(views.cursor, self.store)

    async def trail(self, since: int, *, follow: bool = False) -> AsyncGenerator[list[TrailEvent]]:
        async for batch in self.lines(TRAIL, since, poll=5 if follow else None):
            if events := trail_events(batch):
                yield events

    async def send(self, sender: str, to: str | None, text: str) -> Message:
        """Its id is known only to those who read it."""
        if len(text) > _LONGEST_MESSAGE:
            raise ForedeckError(Code.VALIDATION, f"A message may have {_LONGEST_MESSAGE:,} characters.", field="text")
        message = Message(at=await finish_apart(self.store.now), sender=sender, to=to, text=text)
        await finish_apart(self.store.append, MESSAGES, [message.model_dump_json(exclude={"id"})])
        await self.note("message_sent", None, sender, f"to {to or 'all'}: {headline(text)}")
        return message

    async def messages(self, to: str | None = None, since: int = 0) -> list[Message]:
        """Those after the id `since`: all of them, or what others have sent to that worker or to everyone."""
        found: list[Message] = []
        async for batch in self.lines(MESSAGES, since):
            for line in batch:
                with suppress(ValueError):
                    found.append(Message.model_validate_json(line.text).model_copy(update={"id": line.cursor}))
        return [m for m in found if to is None or m.to == to or (m.to is None and m.sender != to)]

    async def log(self, worker: str, text: str) -> None:
        lines = scrub(text).encode(errors="replace").decode().replace("\0", "␀").removesuffix("\n").split("\n")
        await finish_apart(self.store.append, log_of(worker), lines)

    async def last_lines(self, stream: str, limit: int) -> list[Line]:
        return await finish_apart(self.store.last, stream, limit)

    async def lines(self, stream: str, since: int, poll: float | None = None) -> AsyncGenerator[list[Line]]:
        """To the stream's end or, with `poll`, for ever, through any time that the store is out of reach."""
        with self.bell(rings=poll is not None) as bell:
            while True:
                bell.clear()
                try:
                    batch = await finish_apart(self.store.read, stream, since, _BATCH)
                except ForedeckError as error:
                    if poll is None or error.code != Code.BOARD_UNAVAILABLE:
                        raise
                    batch = []
                if batch:
                    since = batch[-1].cursor
                    yield batch
                elif poll is None:
                    return
                else:
                    await happens(bell, poll)

    @contextmanager
    def bell(self, *, rings: bool = True) -> Generator[asyncio.Event]:
        """An event that is set when the board may have changed. Clear it before looking, and keep a poll besides."""
        if rings and not self._watcher:
            self._watcher = threading.Thread(target=self._watch, args=[asyncio.get_running_loop()], daemon=True)
            self._watcher.start()
        self._bells.add(bell := asyncio.Event())
        try:
            yield bell
        finally:
            self._bells.remove(bell)

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        def ring() -> None:
            for bell in self._bells:
                bell.set()

        def wake() -> None:
            loop.call_soon_threadsafe(ring)

        try:
            self.store.watch(wake, self._closed)
        except (OSError, RuntimeError) as error:
            logger.warning("%s is only polled, since it cannot be watched: %s", self.store.name, error)

    def _note(self, kind: TrailKind, task: str | None, worker: str | None, text: str) -> None:
        self.store.append(TRAIL, [trail_line(kind, self.store.now(), task, worker, text)])

    async def _under_claim(self, run: Task, transition: Transition) -> Task:
        try:
            return await self.change(run.id, transition)
        except ForedeckError as error:
            if error.code in (Code.TASK_NOT_FOUND, Code.CONFIG_INVALID):  # A hand has removed or spoilt its file.
                raise transitions.ClaimLost(run.id) from None
            raise

    def _prerequisites(self, id: str | None, after: Sequence[str]) -> list[str]:
        """Each must exist, and none may lead back to the task."""
        named = list(dict.fromkeys(after))
        for first in named:
            _found(first, self.store.get(first), field="after")
        waiter_of, unseen = dict.fromkeys(named, id), [*named] if id else []
        while unseen:
            if (current := unseen.pop()) == id:
                cycle = [current]
                while (waiter := waiter_of[cycle[-1]]) and waiter != id:
                    cycle.append(waiter)
                message = f"That would make a cycle: {' after '.join([current, *reversed(cycle)])}."
                raise ForedeckError(Code.TASK_CYCLE, message, field="after")
            for earlier in task.after if (task := self.store.get(current)) else ():
                if earlier not in waiter_of:
                    waiter_of[earlier] = current
                    unseen.append(earlier)
        return named


def _found(id: str, task: Task | None, field: str = "id") -> Task:
    if not task:
        message = f"There is no task {headline(id)} on this board."
        raise ForedeckError(Code.TASK_NOT_FOUND, message, field=field, suggested_command="foredeck task list")
    return task
