"""Runs a command in the caller, with no store."""

from typing import TYPE_CHECKING, Any

from ..caller import Caller
from ..commands.base import AnyCommand
from ..model.events import OnEvents
from .dispatch import Here, in_caller

if TYPE_CHECKING:
    from ..adapter.base import Backend


async def handle(request: AnyCommand, backend: "Backend", caller: Caller, on_events: OnEvents | None = None) -> Any:
    return await in_caller.dispatch(request, caller, Here(backend.folders, caller, on_events, backend), backend)
