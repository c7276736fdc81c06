"""Runs a command in the caller, with no store."""

from typing import Any

from ..caller import Caller
from ..commands.base import AnyCommand
from ..folders import Folders
from ..model.events import OnEvents
from . import context, discovery, housekeeping, settings
from .registry import Here, in_caller

HANDLER_MODULES = (context, discovery, housekeeping, settings)
"""Importing one registers its handlers."""


async def handle(request: AnyCommand, folders: Folders, caller: Caller, on_events: OnEvents | None = None) -> Any:
    return await in_caller.dispatch(request, caller, Here(folders, caller, on_events))
