import asyncio
import logging
import tempfile
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any

from ..caller import Caller
from ..commands.base import AnyCommand
from ..daemon.logs import log_handler
from ..daemon.start import log_path
from ..files import take_lock
from ..folders import Folders, open_private
from ..model.events import OnEvents
from .base import Backend

if TYPE_CHECKING:
    from ..host import Host


class LocalBackend(Backend):
    """Runs the handlers in this process. Its agents end when it closes.

    If a daemon holds the store, it works on a private one that is then thrown away. Settings and rules still apply.
    """

    def __init__(self, folders: Folders, caller: Caller) -> None:
        super().__init__(folders, caller)
        self._closing = AsyncExitStack()
        self._opening = asyncio.Lock()
        self._host: Host | None = None

    async def close(self) -> None:
        await self._closing.aclose()

    async def _at_store(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        async with self._opening:
            self._host = self._host or await self._open()
        return await self._host.handle(command, await self._identified(command), on_events)

    async def _open(self) -> "Host":
        from ..host import open_host

        # A traceback belongs in the log, not among a command's output.
        output = self._closing.enter_context(open(log_path(self.folders), "a", opener=open_private))  # noqa: SIM115
        logging.getLogger().addHandler(handler := log_handler(output))
        self._closing.callback(logging.getLogger().removeHandler, handler)
        private = None
        if lock := take_lock(self.folders.store_lock):
            self._closing.enter_context(lock)
        else:
            private = self._closing.enter_context(tempfile.TemporaryDirectory(prefix="foredeck-"))
        return await self._closing.enter_async_context(open_host(self.folders, self.caller.env, private))
