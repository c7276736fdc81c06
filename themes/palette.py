"""The colours of a theme. This is imported before the first paint, so a built-in theme needs nothing heavy."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields

from ..backend.errors import Code, ForedeckError

BUILT_IN = ("dark", "light", "terminal")
DEFAULT = "default"


@dataclass(frozen=True)
class Palette:
    """Each colour is `#rrggbb`, one of the terminal's sixteen by Rich's name for it, or `default`."""

    name: str
    dark: bool

    background: str
    surface: str
    foreground: str
    muted: str
    border: str
    accent: str
    selection: str

    attention: str
    bad: str
    busy: str
    good: str

    added: str
    added_word: str
    removed: str
    removed_word: str

    keyword: str
    string: str
    number: str
    function: str
    type: str
    comment: str

    @property
    def ansi(self) -> bool:
        """Whether it draws on the terminal's own background, so that no colour can be blended with it."""
        return not self.background.startswith("#")

    def style(self, tone: str) -> str:
        """The Rich style of text in a tone, or in any named colour. What should recede is dim if it has no colour."""
        name = "muted" if tone == "quiet" else tone
        colour: str = getattr(self, name)
        if colour != DEFAULT:
            return colour
        return "dim" if name in ("muted", "border", "comment") else ""

    def on(self, name: str, otherwise: str = "") -> str:
        """The Rich style of a background in a named colour, or `otherwise` if the theme leaves it to the terminal."""
        colour: str = getattr(self, name)
        return otherwise if colour == DEFAULT else f"on {colour}"

    def css(self, name: str) -> str:
        """A named colour as Textual spells it."""
        colour: str = getattr(self, name)
        return colour if colour.startswith("#") else f"ansi_{colour}"


COLOURS = tuple(field.name for field in fields(Palette))[2:]


def palette_names(config_dir: str) -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_own_files(config_dir)]))


def load_palette(name: str, config_dir: str, env: Mapping[str, str]) -> Palette:
    """A file of the user's comes before the built-in theme of the same name."""
    if env.get("NO_COLOR"):
        return Palette("no-color", True, **dict.fromkeys(COLOURS, DEFAULT))
    name = name.lower()
    if path := _own_files(config_dir).get(name):
        from .own_theme import read_theme

        return read_theme(name, path)
    if name not in BUILT_IN:
        message = f"There is no theme {name}. Choose from: {', '.join(palette_names(config_dir))}."
        raise ForedeckError(Code.CONFIG_INVALID, message, suggested_command="foredeck settings set theme dark")
    return built_in(name)


def built_in(name: str) -> Palette:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.toml"), "rb") as file:
        data = tomllib.load(file)
    return Palette(name, data["dark"], **data["colors"])


def _own_files(config_dir: str) -> dict[str, str]:
    folder = os.path.join(config_dir, "themes")
    files = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return {
        file.lower().removesuffix(".toml"): os.path.join(folder, file)
        for file in files
        if file.lower().endswith(".toml") and not file.startswith(".")
    }
