"""What cron keeps in the daemon. The rest is imported once the daemon serves."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from ..residents import Lodging, Resident

if TYPE_CHECKING:
    from .runs import Runs


class Scheduler(Resident):
    def __init__(self, lodging: Lodging) -> None:
        super().__init__(lodging)
        self.in_daemon = False
        self._runs: Runs | None = None
        self._opening = asyncio.Lock()

    async def open(self) -> "Runs":
        from .errand import perform
        from .jobs import Jobs
        from .runs import Runs

        async with self._opening:
            if not self._runs:
                jobs = await Jobs(self.lodging.folders.data).load()
                self._runs = Runs(jobs, partial(perform, self.lodging), self.changed)
        return self._runs

    async def run(self) -> None:
        self.in_daemon = True
        await (await self.open()).serve()

    @property
    def busy(self) -> list[str]:
        return [f"job {job_id}" for job_id in self._runs.going] if self._runs else []

    @property
    def wants_daemon(self) -> bool:
        return bool(self._runs and self._runs.has_work)
