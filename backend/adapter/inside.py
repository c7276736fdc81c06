from typing import TYPE_CHECKING, Any

from ..caller import Caller
from ..commands.base import AnyCommand
from ..model.events import OnEvents
from .base import Backend

if TYPE_CHECKING:
    from ..host import Host


class InsideBackend(Backend):
    """For what runs in the host's own process, whose caller is already known."""

    def __init__(self, host: "Host", caller: Caller) -> None:
        super().__init__(host.services.around.folders, caller)
        self._host = host

    async def _identified(self, command: AnyCommand) -> Caller:
        return self.caller

    async def _at_store(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        return await self._host.handle(command, self.caller, on_events)
