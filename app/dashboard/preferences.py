"""Settings, themes and keys: the screens for them, and following their files."""

from collections.abc import Callable
from time import monotonic
from typing import TypeVar

from rich.text import Text

from ...backend.commands.settings import ListSettings, SetSetting, Setting, UnsetSetting
from ...backend.errors import ForedeckError
from ...backend.model.events import Event
from ...backend.model.sessions import Choice
from ...themes.palette import load_palette, palette_names
from ...widgets.bars import key_name
from ...widgets.drawing.layout import lines, table
from .desk import Desk
from .keymap import sections

T = TypeVar("T")

_LOOK_SECONDS = 1


class Preferences:
    """A slip in a file is reported once, and what was read before it stays in force."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._slips: dict[str, str] = {}
        self._looked_at = 0.0

    def redraw(self, news: list[Event]) -> None:
        if news and monotonic() - self._looked_at < _LOOK_SECONDS:  # Not for each frame of a stream.
            return
        self._looked_at = monotonic()
        desk, window, backend = self._desk, self._desk.window, self._desk.backend
        if (keys := self._read("keys", desk.keymap.file.read)) is not None and keys != desk.keymap.chosen:
            desk.keymap.chosen = keys
            window.set_keymap(keys)
        if settings := self._read("settings", desk.settings.read):
            palette = self._read(
                "theme", lambda: load_palette(settings.theme, backend.folders.config, backend.caller.env)
            )
            if palette and palette != window.palette:
                window.wear(palette)

    def _read(self, what: str, read: Callable[[], T]) -> T | None:
        try:
            found = read()
        except (ForedeckError, OSError) as failure:
            if self._slips.get(what) != (error := ForedeckError.of(failure)).message:
                self._slips[what] = error.message
                self._desk.complain(error)
            return None
        self._slips.pop(what, None)
        return found


async def edit_settings(desk: Desk) -> None:
    chosen = None
    while True:
        settings = {setting.id: setting for setting in (await desk.call(ListSettings())).items}
        width = max(map(len, settings)) + 2
        rows = [
            Choice(id=s.id, name=s.id.ljust(width) + _value(s)[:20], description=s.description)
            for s in settings.values()
        ]
        if not (chosen := await desk.dialogs.choose("Settings", rows, chosen)):
            return
        try:
            await _edit(desk, settings[chosen])
        except ForedeckError as error:
            desk.complain(error)


async def choose_theme(desk: Desk) -> None:
    await _edit(desk, next(setting for setting in (await desk.call(ListSettings())).items if setting.id == "theme"))


async def show_help(desk: Desk) -> None:
    page: list[Text | str] = []
    desk.keymap.learn_all()
    for place, bindings in sections().items():
        keys = ((", ".join(map(key_name, desk.keymap.keys(str(b.id)))), b.tooltip or b.description) for b in bindings)
        rows = [((names.ljust(22), desk.window.palette.style("accent")), about) for names, about in keys if names]
        page += [Text(place, "bold"), table((), rows), ""]
    more = f"{desk.keymap.name('palette')} finds every command, and `/help COMMAND` explains one."
    await desk.dialogs.read("Keys", lines([*page, more, "keys.toml in the config folder changes the keys."]))


async def _edit(desk: Desk, setting: Setting) -> None:
    names = palette_names(desk.backend.folders.config) if setting.id == "theme" else setting.choices
    if names:
        value = await desk.dialogs.choose(setting.id, [Choice(id=name, name=name) for name in names], _value(setting))
    else:
        value = await desk.dialogs.ask_text(
            f"{setting.id}: {setting.description} Empty is the default.", _value(setting)
        )
    if value is not None:
        await desk.call(SetSetting(key=setting.id, value=value) if value.strip() else UnsetSetting(key=setting.id))
        desk.redraw()
        desk.changed()


def _value(setting: Setting) -> str:
    return f"{setting.value:g}" if isinstance(setting.value, float) else str(setting.value)
