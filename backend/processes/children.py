"""Child processes, recorded in the store so that a crash of ours leaves none behind for long."""

import asyncio
import json
import os
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, SubprocessStreamProtocol
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import Any

from ..background import happens
from ..caller import AGENT_MARK
from ..errors import ForedeckError
from ..redaction import remember, secrets_in
from ..store.database import Database
from . import family
from .family import Identity
from .variables import TERMINAL_MARK

_READ_BUFFER = 1 << 20


class _Protocol(SubprocessStreamProtocol):
    """`Process.wait` also waits for the pipes, which a grandchild can hold open. This reports the exit itself."""

    def __init__(self) -> None:
        super().__init__(_READ_BUFFER, asyncio.get_running_loop())
        self.exited = asyncio.Event()

    def process_exited(self) -> None:
        self.exited.set()
        super().process_exited()


class Child:
    def __init__(
        self, ledger: "Children", mark: str, transport: asyncio.SubprocessTransport, protocol: _Protocol
    ) -> None:
        self.mark = mark
        self.key = mark
        """In the ledger. For a terminal, the id of its session follows the mark."""
        self.pid = transport.get_pid()
        self.family = family.identify(self.pid)
        self.stdin, self.stderr = protocol.stdin, protocol.stderr
        self._stdout = protocol.stdout
        self.exited = protocol.exited
        self.spares_detached = False
        self._ledger = ledger
        self._transport = transport
        self._stopping: asyncio.Task[None] | None = None

    @property
    def stdout(self) -> asyncio.StreamReader:
        assert self._stdout, "A terminal has no pipes."
        return self._stdout

    @property
    def returncode(self) -> int | None:
        return self._transport.get_returncode()

    async def stop(self, patience: float = 0, hang_up: Callable[[], None] | None = None) -> None:
        """End it and all that it started. With `patience`, it first gets that long to leave when its stdin closes."""
        self._stopping = self._stopping or asyncio.create_task(self._stop(patience, hang_up))
        await asyncio.shield(self._stopping)

    async def _stop(self, patience: float, hang_up: Callable[[], None] | None) -> None:
        # Descendants first: once their parent has left, nothing says whose they were.
        (self.family,) = await asyncio.to_thread(family.with_descendants, [self.family])
        if self.stdin:
            self.stdin.close()
        if hang_up:
            hang_up()
        await happens(self.exited, patience)
        await asyncio.to_thread(family.end, self.family, self.mark, self.pid if self.spares_detached else None)
        await happens(self.exited, 1)
        self._transport.close()
        await self._ledger.forget(self)


class Children:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._living: set[Child] = set()
        self._terminals: set[Child] = set()
        self._spawning = 0
        self._noticed: dict[int, float] = {}

    @property
    def terminal_pids(self) -> list[int]:
        """The only children that run for a person. Nothing can become their descendant but by being started there."""
        return [child.pid for child in self._terminals if child.returncode is None]

    async def spawn(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], *, converse: bool) -> Child:
        """With `converse`, stdin and stderr are pipes of their own; else stdin is empty and stderr joins stdout."""
        streams = {"stdin": PIPE if converse else DEVNULL, "stderr": PIPE if converse else STDOUT}
        return await self._spawn(argv, cwd, env, AGENT_MARK, start_new_session=True, **streams)

    async def spawn_on_terminal(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], terminal: int) -> Child:
        """A person's program. What it detaches from the terminal, such as a tmux server, is left alone at its end."""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        child = await self._spawn(argv, cwd, env, TERMINAL_MARK, preexec_fn=partial(os.login_tty, 0), **streams)
        child.spares_detached, child.key = True, f"{child.mark} {child.pid}"
        self._terminals.add(child)
        await self._database.run(_record, {child.key: child.family})
        await self._database.run(_forget, child.mark)
        return child

    async def _spawn(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], variable: str, **how: Any) -> Child:
        """A cancel inside asyncio's own start would lose the process, so the start is finished and then undone."""
        starting = asyncio.ensure_future(self._start(argv, cwd, env, variable, **how))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            with suppress(OSError, ForedeckError):
                await (await starting).stop()
            raise

    async def _start(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], variable: str, **how: Any) -> Child:
        remember(secrets_in(env))
        mark = os.urandom(12).hex()
        await self._database.run(_record, {mark: set()})
        self._spawning += 1
        try:
            transport, protocol = await asyncio.get_running_loop().subprocess_exec(
                _Protocol, *argv, cwd=cwd, env={**env, "PWD": cwd, variable: mark}, **how
            )
        finally:
            self._spawning -= 1
        child = Child(self, mark, transport, protocol)
        self._living.add(child)
        return child

    async def forget(self, child: Child) -> None:
        self._living.discard(child)
        self._terminals.discard(child)
        await self._database.run(_forget, child.key)

    async def record_descendants(self) -> None:
        """For those that drop the mark from their environment, and so could not be found after a crash."""
        children = list(self._living)
        grown = await asyncio.to_thread(family.with_descendants, [child.family for child in children])
        changed = {child: found for child, found in zip(children, grown, strict=True) if child in self._living}
        for child, found in changed.items():
            child.family = found
        await self._database.run(_record, {child.key: found for child, found in changed.items()})

    def reap_orphans(self) -> None:
        if not self._spawning:
            family.reap_orphans({child.pid for child in self._living if child.returncode is None}, self._noticed)

    async def end_leftovers(self) -> None:
        """End what an earlier owner of the store left running."""

        async def end(key: str, processes: set[Identity]) -> None:
            mark, _, session = key.partition(" ")
            await asyncio.to_thread(family.end, processes, mark, int(session) if session else None)
            await self._database.run(_forget, key)

        await asyncio.gather(*(end(*row) for row in (await self._database.run(_recorded)).items()))

    async def stop_all(self) -> None:
        await asyncio.gather(*(child.stop() for child in self._living))


def _record(db: Connection, families: dict[str, set[Identity]]) -> None:
    rows = [(mark, json.dumps(sorted(processes))) for mark, processes in families.items()]
    db.executemany("INSERT OR REPLACE INTO children VALUES (?, ?)", rows)


def _forget(db: Connection, mark: str) -> None:
    db.execute("DELETE FROM children WHERE mark = ?", (mark,))


def _recorded(db: Connection) -> dict[str, set[Identity]]:
    rows = db.execute("SELECT mark, processes FROM children")
    return {mark: {(pid, start) for pid, start in json.loads(processes)} for mark, processes in rows}
