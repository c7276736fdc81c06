"""`"current"` in a `config` or `diagnose` request: the conversation, agent or user that the caller runs for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..caller import CONVERSATION
from ..commands.base import AnyCommand
from ..errors import Code, ForedeckError

if TYPE_CHECKING:
    from .base import Backend

SELECTORS = ("conversation_id", "assistant_id", "user_id")


def current(env: Mapping[str, str], variable: str) -> str:
    if not (value := env.get(variable)):
        message = f"There is no current conversation: {variable} is set only for what an agent runs."
        raise ForedeckError(Code.CONFIG_ENV_MISSING, message, field=variable)
    return value


async def resolve(command: AnyCommand, backend: "Backend") -> dict[str, str]:
    """The value of each field that says `current`."""
    found: dict[str, str] = {}
    for name in (name for name in SELECTORS if getattr(command, name, None) == "current"):
        found[name] = current(backend.caller.env, "FOREDECK_USER_ID" if name == "user_id" else CONVERSATION)
        if name == "assistant_id":
            from ..commands.configuration import ConfigContext

            found[name] = (await backend.call(ConfigContext())).assistant_id
    return found
