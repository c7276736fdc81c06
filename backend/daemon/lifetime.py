"""When the daemon is needed, and when it may leave."""

import asyncio
import logging
import os
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..build import build_id
from ..commands.lifetime import DaemonStatus
from ..forwards.registry import Forwards
from ..model.base import now
from ..residents import Resident
from ..sessions.registry import Sessions
from ..sessions.surroundings import Surroundings
from ..terminals.registry import Terminals
from .runtime_files import TOKEN
from .start import log_path

if TYPE_CHECKING:
    from .tcp import TcpListener


class Lifetime:
    def __init__(
        self,
        around: Surroundings,
        sessions: Sessions,
        terminals: Terminals,
        forwards: Forwards,
        residents: Sequence[Resident],
    ) -> None:
        self.build = build_id()
        self.leaving = asyncio.Event()
        self.tcp: TcpListener | None = None
        """Only a daemon has one, open or not."""
        self.supervised = False
        self._around = around
        self._sessions = sessions
        self._terminals = terminals
        self._forwards = forwards
        self._residents = residents
        self._residing: list[asyncio.Task[None]] = []
        self._started_at = now()
        self._calls = 0
        self._used_at = time.monotonic()

    def admit_residents(self) -> None:
        """Only a daemon does."""
        self._residing = [asyncio.create_task(_reside(resident)) for resident in self._residents]

    async def dismiss_residents(self) -> None:
        residing, residents, self._residents = self._residing, self._residents, ()
        for task in residing:
            task.cancel()
        await asyncio.gather(*residing, return_exceptions=True)
        await asyncio.gather(*(resident.close() for resident in residents))

    @contextmanager
    def in_use(self) -> Generator[None]:
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            self._used_at = time.monotonic()

    def status(self) -> DaemonStatus:
        folders, tcp = self._around.folders, self.tcp and self.tcp.address
        return DaemonStatus(
            running=True,
            socket=folders.socket,
            log=log_path(folders),
            pid=os.getpid(),
            build=self.build,
            outdated=self.build != build_id(),
            started_at=self._started_at,
            agents=len(self._sessions.active()),
            busy=[session.record.label for session in self._sessions.by_id.values() if session.is_needed]
            + self._open(),
            terminal_pids=self._around.children.terminal_pids,
            tcp=tcp,
            token_file=tcp and folders.daemon_file(TOKEN),
        )

    @property
    def is_replaceable(self) -> bool:
        """No one has asked for a restart, so even an idle agent that could not resume is a reason to stay.

        So is a service manager, and so is a TCP listener, whose clients could not start another daemon.
        """
        if self.supervised or (self.tcp and self.tcp.address) or self._open():
            return False
        return all(session.can_sleep and not session.queue for session in self._sessions.by_id.values())

    async def until_idle(self) -> None:
        while (busy := [s.journal.changed for s in self._sessions.by_id.values() if s.is_needed]) or self._open():
            await self._terminals.changed.wait(self._forwards.changed, *busy, *(r.changed for r in self._residents))

    def _open(self) -> list[str]:
        terminals = [f"terminal {terminal.name or terminal.id}" for terminal in self._terminals.running()]
        forwards = [f"port-forward {port}" for port in self._forwards.by_port]
        return terminals + forwards + [work for resident in self._residents for work in resident.busy]

    def leave_if_unused(self) -> None:
        if self.tcp and not self._calls and not os.path.exists(self._around.folders.socket) and self.is_replaceable:
            self.leaving.set()  # No one can reach it any more, and it holds the lock that its successor needs.
        elif self._calls or self._sessions.active() or self._open() or any(r.wants_daemon for r in self._residents):
            self._used_at = time.monotonic()
        elif (
            time.monotonic() - self._used_at > self._around.settings.current().idle_daemon_seconds
            and self.is_replaceable
        ):
            self.leaving.set()


async def _reside(resident: Resident) -> None:
    try:
        await resident.run()
    except Exception:
        logging.getLogger(__name__).exception("%s has stopped", type(resident).__name__)
