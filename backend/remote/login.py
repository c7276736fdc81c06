"""The environment of a caller who came through ssh."""

import asyncio
import time
from collections.abc import Mapping

from ..caller import Caller
from ..runtimes.environment import environment_for
from .wire import HOST

_FRESH_SECONDS = 60
_OF_ONE_SHELL = ("PWD", "OLDPWD", "SHLVL", "_", "TERM", HOST)


async def logged_in(env: Mapping[str, str]) -> dict[str, str]:
    """What a login adds to it. ssh runs a command without the start-up files that set up agents and their keys."""
    home = env.get("HOME", "/")
    login = await environment_for(Caller(home, env, unattended=True), home)
    return {name: value for name, value in login.items() if name not in _OF_ONE_SHELL and env.get(name) != value}


class Logins:
    """A login shell takes many times as long as a call. So the daemon keeps the last, and renews it behind a call."""

    def __init__(self) -> None:
        self._known: dict[str, str] | None = None
        self._asking: asyncio.Task[dict[str, str]] | None = None
        self._asked_at = 0.0

    async def added_to(self, env: Mapping[str, str]) -> dict[str, str]:
        if not self._asking or time.monotonic() - self._asked_at > _FRESH_SECONDS:
            self._asking, self._asked_at = asyncio.create_task(self._ask(env)), time.monotonic()
        return {**env, **(self._known or await asyncio.shield(self._asking))}

    async def _ask(self, env: Mapping[str, str]) -> dict[str, str]:
        self._known = await logged_in(env)
        return self._known
