"""A palette as a Textual theme."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from zlib import crc32

from textual.theme import Theme

from ...backend.errors import ForedeckError
from ...themes.palette import Palette, built_in, load_palette


def first_palette(config_dir: str, env: Mapping[str, str]) -> Palette:
    """A glance at the settings, without pydantic. They are read in full, and slips reported, after the first paint."""
    name = "dark"
    with suppress(OSError, ValueError), open(os.path.join(config_dir, "settings.toml"), encoding="utf-8-sig") as file:
        name = next((str(value) for key, value in tomllib.loads(file.read()).items() if key.lower() == "theme"), name)
    with suppress(ForedeckError, OSError):
        return load_palette(name, config_dir, env)
    return built_in("dark")


def textual_theme(palette: Palette) -> Theme:
    colour = palette.css
    marked = "reverse" if palette.selection == "default" else "none"
    variables = {
        "border": colour("accent"),
        "border-blurred": colour("border"),
        "text": colour("foreground"),
        "text-muted": colour("muted"),
        "foreground-muted": colour("muted"),
        "ansi-background": colour("background"),
        "ansi-foreground": colour("foreground"),
        "block-cursor-background": colour("selection"),
        "block-cursor-foreground": colour("foreground"),
        "block-cursor-text-style": marked,
        "input-cursor-background": colour("background"),
        "input-cursor-foreground": colour("foreground"),
        "input-cursor-text-style": "reverse",
        "input-selection-background": colour("selection"),
        "screen-selection-background": colour("selection"),
        "screen-selection-foreground": colour("foreground"),
        "scrollbar": colour("border"),
        "scrollbar-hover": colour("muted"),
        "scrollbar-active": colour("accent"),
        **{f"scrollbar-background{state}": colour("background") for state in ("", "-hover", "-active")},
    }
    return Theme(
        name=f"palette-{crc32(repr(palette).encode())}",  # Textual restyles only when the name changes.
        primary=colour("accent"),
        secondary=colour("busy"),
        accent=colour("accent"),
        warning=colour("attention"),
        error=colour("bad"),
        success=colour("good"),
        foreground=colour("foreground"),
        background=colour("background"),
        surface=colour("surface"),
        panel=colour("surface"),
        boost=colour("surface") if palette.ansi else None,
        dark=palette.dark,
        ansi=palette.ansi,
        variables=variables,
    )
