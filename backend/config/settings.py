"""settings.toml"""

import os
from contextlib import suppress
from typing import Any

from ..errors import ForedeckError
from ..folders import Folders
from ..model.settings import Settings
from .toml_file import TomlFile, lower_case


class SettingsFile(TomlFile[Settings]):
    def __init__(self, folders: Folders) -> None:
        super().__init__(os.path.join(folders.config, "settings.toml"), interpret)
        self._last_good = Settings()

    def current(self) -> Settings:
        """For work that is under way, which a slip in the file must not disturb. New work uses `read`, and fails."""
        with suppress(ForedeckError, OSError):
            self._last_good = self.read()
        return self._last_good


def interpret(data: dict[str, Any]) -> Settings:
    return Settings.model_validate(lower_case(data, "approve", "notify", "editing_mode"))
