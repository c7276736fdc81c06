"""Logins that wait for a person in a browser. One can outlive the call that began it."""

import asyncio
from collections.abc import Mapping

from ..commands.server_logins import LogInToServer
from ..errors import Code, ForedeckError
from . import sdk
from .logins import Logins


class Attempt:
    def __init__(self, logins: Logins, url: str, env: Mapping[str, str], request: LogInToServer) -> None:
        self.link: str | None = None
        self.failure: ForedeckError | None = None
        self._shown = asyncio.Event()
        self._task = asyncio.create_task(self._run(logins, url, env, request))
        self._task.add_done_callback(lambda _: self._shown.set())

    @property
    def is_waiting(self) -> bool:
        return not self._task.done()

    async def until_link(self) -> None:
        """Or until it fails without one."""
        await self._shown.wait()

    async def until_end(self) -> None:
        await asyncio.wait([self._task])

    async def give_up(self) -> None:
        if self._task.cancel():
            self.failure = ForedeckError(Code.CANCELLED, "The login was given up.")
            await self.until_end()

    async def _run(self, logins: Logins, url: str, env: Mapping[str, str], request: LogInToServer) -> None:
        async def show(link: str) -> None:
            self.link = link
            self._shown.set()

        try:
            await sdk.load("oauth")
            from .oauth import log_in

            await log_in(logins, url, env, request, show)
        except Exception as error:
            self.failure = ForedeckError.of(error)


_LATEST: dict[tuple[str, str], Attempt] = {}


def latest(logins: Logins, url: str) -> Attempt | None:
    return _LATEST.get((logins.folder, url))


async def begin(logins: Logins, url: str, env: Mapping[str, str], request: LogInToServer) -> Attempt:
    await discard(logins, url)
    attempt = _LATEST[logins.folder, url] = Attempt(logins, url, env, request)
    return attempt


async def discard(logins: Logins, url: str) -> None:
    while attempt := _LATEST.pop((logins.folder, url), None):
        await attempt.give_up()
