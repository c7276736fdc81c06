"""settings.toml is a file of the user's, so these run in the caller."""

import difflib
from typing import Any, get_args

from pydantic import ValidationError

from ..commands.settings import ListSettings, SetSetting, Setting, UnsetSetting
from ..config.settings import SettingsFile, interpret
from ..config.toml_file import plain_key
from ..errors import Code, ForedeckError
from ..model.base import Page
from ..model.settings import Settings
from .registry import Here, in_caller


@in_caller.of(ListSettings)
async def list_settings(request: ListSettings, here: Here) -> Page[Setting]:
    settings = SettingsFile(here.folders).read()
    return request.paged([_setting(key, settings) for key in Settings.model_fields])


@in_caller.of(SetSetting)
async def set_setting(request: SetSetting, here: Here) -> Setting:
    key, file = _known(request.key), SettingsFile(here.folders)
    try:
        value = getattr(interpret({key: request.value}), key)
    except ValidationError as invalid:
        raise ForedeckError(Code.VALIDATION, f"{key}: {invalid.errors()[0]['msg']}.", field="value") from None
    with file.edit() as document:
        document[next(iter(_spellings(document, key)), key)] = value
    return _setting(key, file.read())


@in_caller.of(UnsetSetting)
async def unset_setting(request: UnsetSetting, here: Here) -> Setting:
    key, file = _known(request.key), SettingsFile(here.folders)
    with file.edit() as document:
        for written in _spellings(document, key):
            del document[written]
    return _setting(key, file.read())


def _spellings(document: Any, key: str) -> list[str]:
    return [written for written in document if plain_key(written) == key]


def _known(typed: str) -> str:
    if (key := plain_key(typed)) in Settings.model_fields:
        return key
    near = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(key, Settings.model_fields, 1))
    message = f"There is no setting {typed}.{near}"
    raise ForedeckError(Code.VALIDATION, message, field="key", suggested_command="foredeck settings list")


def _setting(key: str, settings: Settings) -> Setting:
    field = Settings.model_fields[key]
    return Setting(
        id=key,
        value=getattr(settings, key),
        default=field.default,
        choices=list(get_args(field.annotation)),
        description=field.description or "",
    )
