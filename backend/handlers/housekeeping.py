"""Commands that run in the caller and start no daemon of their own accord."""

import asyncio
from typing import Any, get_args

from pydantic import ValidationError

from ..commands.daemon import (
    DaemonStatus,
    InspectDaemon,
    RestartDaemon,
    RetireDaemon,
    ShowDaemon,
    StartDaemon,
    StopDaemon,
)
from ..commands.front_ends import DemoWorkspace, PrepareDemo
from ..commands.settings import ListSettings, SetSetting, Setting, UnsetSetting
from ..config.settings import SettingsFile
from ..config.toml_file import plain_key
from ..daemon import start
from ..errors import Code, ForedeckError
from ..model.base import Page
from ..model.settings import Settings
from .registry import Here, in_caller


@in_caller.of(ShowDaemon)
async def daemon_status(request: ShowDaemon, here: Here) -> DaemonStatus:
    return await _ask_daemon(InspectDaemon(), here)


@in_caller.of(StartDaemon)
async def daemon_start(request: StartDaemon, here: Here) -> DaemonStatus:
    return await _ask_daemon(InspectDaemon(), here, start_it=True)


@in_caller.of(StopDaemon)
async def daemon_stop(request: StopDaemon, here: Here) -> DaemonStatus:
    if pid := (await _ask_daemon(RetireDaemon(when_idle=request.when_idle, force=request.force), here)).pid:
        await asyncio.to_thread(start.wait_for_exit, here.folders, pid)
    return _not_running(here)


@in_caller.of(RestartDaemon)
async def daemon_restart(request: RestartDaemon, here: Here) -> DaemonStatus:
    await daemon_stop(StopDaemon(when_idle=request.when_idle, force=request.force), here)
    return await daemon_start(StartDaemon(), here)


async def _ask_daemon(request: InspectDaemon | RetireDaemon, here: Here, *, start_it: bool = False) -> DaemonStatus:
    if not start_it and not start.is_listening(here.folders):
        return _not_running(here)
    from ..daemon.client import DaemonClient

    async with DaemonClient(here.folders, here.caller, replace_outdated=start_it) as client:
        return await client.send(request, None, start_it=start_it)


def _not_running(here: Here) -> DaemonStatus:
    return DaemonStatus(running=False, socket=here.folders.socket, log=start.log_path(here.folders))


@in_caller.of(ListSettings)
async def list_settings(request: ListSettings, here: Here) -> Page[Setting]:
    return request.paged([_setting(key, here) for key in Settings.model_fields])


@in_caller.of(SetSetting)
async def set_setting(request: SetSetting, here: Here) -> Setting:
    key = _known(request.key)
    try:
        value = getattr(Settings.model_validate({key: request.value}), key)
    except ValidationError as invalid:
        raise ForedeckError(Code.VALIDATION, f"{key}: {invalid.errors()[0]['msg']}.", field="value") from None
    with SettingsFile(here.folders).edit() as document:
        document[next(iter(_spellings(document, key)), key)] = value
    return _setting(key, here)


@in_caller.of(UnsetSetting)
async def unset_setting(request: UnsetSetting, here: Here) -> Setting:
    with SettingsFile(here.folders).edit() as document:
        for written in _spellings(document, _known(request.key)):
            del document[written]
    return _setting(_known(request.key), here)


def _spellings(document: Any, key: str) -> list[str]:
    return [written for written in document if plain_key(written) == key]


def _known(typed: str) -> str:
    if (key := plain_key(typed)) not in Settings.model_fields:
        raise ForedeckError(
            Code.VALIDATION, f"There is no setting {typed}.", field="key", suggested_command="foredeck settings list"
        )
    return key


def _setting(key: str, here: Here) -> Setting:
    field = Settings.model_fields[key]
    value = getattr(SettingsFile(here.folders).read(), key)
    return Setting(
        id=key,
        value=value,
        default=field.default,
        choices=list(get_args(field.annotation)),
        description=field.description or "",
    )


@in_caller.of(PrepareDemo)
async def prepare_demo(request: PrepareDemo, here: Here) -> DemoWorkspace:
    from ..demo import repository

    return DemoWorkspace(workspace=await asyncio.to_thread(repository.create), agent="demo", prompt=repository.PROMPT)
