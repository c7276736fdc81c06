import asyncio
import getpass
from collections.abc import Mapping
from typing import Any

from ..adapter.selectors import current
from ..caller import CONVERSATION
from ..commands.configuration import (
    AgentContext,
    ConfigContext,
    GetPreferences,
    GetSettings,
    PatchSettings,
    PutPreferences,
)
from ..model.base import Change
from ..model.settings import Preferences, Settings
from .call import Call, at_store


@at_store.of(ConfigContext)
async def context(request: ConfigContext, call: Call) -> AgentContext:
    return agent_context(call)


def agent_context(call: Call) -> AgentContext:
    env, folders = call.caller.env, call.around.folders
    session = call.sessions.get(current(env, CONVERSATION)).record
    return AgentContext(
        id=session.id,
        user_id=env.get("FOREDECK_USER_ID") or getpass.getuser(),
        conversation_id=session.id,
        assistant_id=session.agent,
        runtime=session.runtime,
        workspace=session.workspace,
        base_url=env.get("FOREDECK_BASE_URL", ""),
        helper_bin=env.get("FOREDECK_HELPER_BIN"),
        log_dir=folders.log,
    )


@at_store.of(GetSettings)
async def get_settings(request: GetSettings, call: Call) -> Settings:
    return call.around.settings.read()


@at_store.of(PatchSettings)
async def patch_settings(request: PatchSettings, call: Call) -> Change[Settings]:
    return await _change(request.settings, call)


@at_store.of(GetPreferences)
async def get_preferences(request: GetPreferences, call: Call) -> Preferences:
    return _preferences(call.around.settings.read())


@at_store.of(PutPreferences)
async def put_preferences(request: PutPreferences, call: Call) -> Change[Preferences]:
    change = await _change(request.model_dump(exclude_none=True), call)
    assert change.before and change.after
    return Change[Preferences](before=_preferences(change.before), after=_preferences(change.after))


async def _change(changes: Mapping[str, Any], call: Call) -> Change[Settings]:
    file = call.around.settings
    before = file.read()
    await asyncio.to_thread(file.change, changes, "settings")
    return Change[Settings](before=before, after=file.read())


def _preferences(settings: Settings) -> Preferences:
    return Preferences(**settings.model_dump(include=set(Preferences.model_fields)))
