from typing import TYPE_CHECKING, Any

from ..caller import Caller
from ..commands.base import AnyCommand, Command, R
from ..daemon.start import is_listening
from ..folders import Folders
from ..model.events import OnEvents
from .base import Backend

if TYPE_CHECKING:
    from ..daemon.client import DaemonClient


class DaemonBackend(Backend):
    """Sends commands to the daemon, starting it when it is needed unless `start_it` is off."""

    def __init__(self, folders: Folders, caller: Caller, *, start_it: bool = True) -> None:
        super().__init__(folders, caller)
        self._start_it = start_it
        self._client: DaemonClient | None = None

    async def call_if_up(self, command: Command[R]) -> R:
        return await self._send(command, None, start_it=False)

    def is_reachable(self) -> bool:
        return is_listening(self.folders)

    def _has_daemon(self) -> bool:
        return self.is_reachable()

    async def close(self) -> None:
        if self._client:
            await self._client.__aexit__()

    async def _at_store(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        return await self._send(command, on_events, start_it=self._start_it)

    async def _send(self, command: AnyCommand, on_events: OnEvents | None, *, start_it: bool) -> Any:
        from ..daemon.client import DaemonClient

        self._client = self._client or DaemonClient(self.folders, self.caller)
        return await self._client.send(command, on_events, start_it=start_it)
