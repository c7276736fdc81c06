"""settings.toml"""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.phrases import did_you_mean
from ..model.settings import Settings
from .toml_file import TomlFile, lower_case, plain_key


class SettingsFile(TomlFile[Settings]):
    def __init__(self, folders: Folders) -> None:
        super().__init__(os.path.join(folders.config, "settings.toml"), interpret)
        self._last_good = Settings()

    def current(self) -> Settings:
        """For work that is under way, which a slip in the file must not disturb. New work uses `read`, and fails."""
        with suppress(ForedeckError, OSError):
            self._last_good = self.read()
        return self._last_good

    def change(self, changes: Mapping[str, Any], field: str) -> None:
        """None puts a setting back to its default. `field` is the request's field to blame for a bad value."""
        for key in changes.keys() - Settings.model_fields.keys():
            raise no_such_setting(key, field)
        try:
            checked = interpret({key: value for key, value in changes.items() if value is not None})
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            raise ForedeckError(Code.VALIDATION, f"{problem['loc'][0]}: {problem['msg']}.", field=field) from None
        with self.edit() as document:
            for key, value in changes.items():
                spellings = [written for written in document if plain_key(written) == key]
                if value is not None:
                    document[next(iter(spellings), key)] = getattr(checked, key)
                for written in spellings if value is None else ():
                    del document[written]


def no_such_setting(typed: str, field: str) -> ForedeckError:
    message = f"There is no setting {typed}." + did_you_mean(plain_key(typed), Settings.model_fields)
    return ForedeckError(Code.VALIDATION, message, field=field, suggested_command="foredeck settings list")


def interpret(data: dict[str, Any]) -> Settings:
    return Settings.model_validate(lower_case(data, "approve", "notify", "editing_mode"))
