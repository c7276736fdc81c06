"""Settings under --host: those of the window are this machine's, and the rest are the other's."""

from ..adapter.base import Backend
from ..commands.settings import ListSettings
from ..config.settings import SettingsFile, interpret
from ..model.settings import Settings

WINDOW_SETTINGS = ("theme", "editing_mode", "notify")


class SplitSettings(SettingsFile):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend.folders)
        self._backend = backend
        self._theirs = Settings()

    async def fetch(self) -> None:
        listed = (await self._backend.call(ListSettings())).items
        self._theirs = interpret({s.id: s.value for s in listed if s.id in Settings.model_fields})

    def current(self) -> Settings:
        own = super().current()
        return self._theirs.model_copy(update={name: getattr(own, name) for name in WINDOW_SETTINGS})
