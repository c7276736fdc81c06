"""Rich's styled text in the terms of prompt-toolkit."""

from collections.abc import Iterable
from functools import cache

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.styles import ANSI_COLOR_NAMES
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

_DEPTHS = {"truecolor": ColorDepth.DEPTH_24_BIT, "256": ColorDepth.DEPTH_8_BIT, "standard": ColorDepth.DEPTH_4_BIT}
_STANDARD = [name for name in ANSI_COLOR_NAMES if name != "ansidefault"]
_ATTRIBUTES = ("bold", "dim", "italic", "underline", "reverse", "strike")


def depth(console: Console) -> ColorDepth:
    """So that a piece keeps its colours when it moves from the prompt to the scrollback."""
    return _DEPTHS.get("" if console.no_color else console.color_system or "", ColorDepth.DEPTH_1_BIT)


def fragments(lines: Iterable[Text], console: Console) -> StyleAndTextTuples:
    return [(style_string(part.style), part.text) for part in Text("\n").join(lines).render(console) if part.text]


@cache
def style_string(style: Style | None) -> str:
    if not style:
        return ""
    colours = (("fg", style.color), ("bg", style.bgcolor))
    words = [f"{where}:{_colour(colour)}" for where, colour in colours if colour and not colour.is_default]
    return " ".join(words + [name for name in _ATTRIBUTES if getattr(style, name)])


def _colour(colour: Color) -> str:
    if colour.number is not None and colour.number < len(_STANDARD):
        return _STANDARD[colour.number]
    return colour.get_truecolor().hex
