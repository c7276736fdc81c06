"""settings.toml is a file of the user's, so these run in the caller."""

from typing import get_args

from ..commands.settings import ListSettings, SetSetting, Setting, UnsetSetting
from ..config.settings import SettingsFile, no_such_setting
from ..config.toml_file import plain_key
from ..model.base import Page
from ..model.settings import Settings
from .dispatch import Here, in_caller


@in_caller.of(ListSettings)
async def list_settings(request: ListSettings, here: Here) -> Page[Setting]:
    settings = SettingsFile(here.folders).read()
    return request.paged([_setting(key, settings) for key in Settings.model_fields])


@in_caller.of(SetSetting)
async def set_setting(request: SetSetting, here: Here) -> Setting:
    return _change(request.key, request.value, here)


@in_caller.of(UnsetSetting)
async def unset_setting(request: UnsetSetting, here: Here) -> Setting:
    return _change(request.key, None, here)


def _change(typed: str, value: str | None, here: Here) -> Setting:
    if (key := plain_key(typed)) not in Settings.model_fields:
        raise no_such_setting(typed, "key")
    (file := SettingsFile(here.folders)).change({key: value}, "value")
    return _setting(key, file.read())


def _setting(key: str, settings: Settings) -> Setting:
    field = Settings.model_fields[key]
    return Setting(
        id=key,
        value=getattr(settings, key),
        default=field.default,
        choices=list(get_args(field.annotation)),
        description=field.description or "",
    )
