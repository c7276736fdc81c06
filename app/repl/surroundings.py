"""What the REPL starts from: its backend, and the user's settings and colours."""

import os

from ...backend.adapter.base import Backend
from ...backend.caller import Caller
from ...backend.config.settings import SettingsFile
from ...backend.errors import Code, ForedeckError
from ...backend.model.settings import Settings
from ...themes.palette import Palette, load_palette
from ..launcher.opening import Opening


def backend_for(opening: Opening) -> Backend:
    """With only --workspace, the REPL is as if started there: that is where its default session and its files are."""
    caller = Caller.here()
    if opening.workspace and not opening.agent and not opening.link:
        if not os.path.isdir(folder := caller.path(opening.workspace)):
            raise ForedeckError(Code.VALIDATION, f"{folder} is not a folder.", field="workspace")
        caller = Caller(folder, caller.env)
    return opening.connect(caller)


def preferences(opening: Opening) -> tuple[Settings, Palette, ForedeckError | None]:
    """A slip in a file must not keep anyone from a session that waits, so it is reported and the defaults hold."""
    settings = Settings()
    try:
        settings = SettingsFile(opening.folders).read()
        return settings, load_palette(settings.theme, opening.folders.config, os.environ), None
    except (ForedeckError, OSError) as error:
        return settings, load_palette("terminal", opening.folders.config, os.environ), ForedeckError.of(error)
