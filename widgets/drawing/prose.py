"""Parts that show text as it is: remarks, commands and the output of programs."""

from collections.abc import Callable
from functools import partial

from ...backend.model.safe_text import output_text, visible
from ...themes.palette import Palette
from .lines import Line, led, wrap
from .parts import Part, portions
from .syntax import highlighted


def text_parts(text: str, tone: str = "", *, mark: str = "", mark_tone: str = "", style: str = "") -> list[Part]:
    """Wrapped at words, and hanging from `mark`."""

    def draw(portion: str, lead: str, width: int, palette: Palette) -> list[Line]:
        ink = f"{style} {palette.style(tone)}" if tone else style
        lines = wrap([(visible(portion), ink)], width - len(mark))
        return led(lines, (lead, palette.style(mark_tone) if mark_tone else ink))

    return _hanging(text, mark, draw) if text else []


def command_parts(command: str) -> list[Part]:
    def draw(portion: str, lead: str, width: int, palette: Palette) -> list[Line]:
        muted = palette.style("muted")
        runs = [(text, f"bold {style}") for text, style in highlighted(visible(portion), "bash", palette)]
        # A newline starts another command and a wrap does not, so the two must not look alike.
        return [
            line._replace(lead=[("↪ " if line.glue != "\n" else "  " if place else lead, muted)])
            for place, line in enumerate(wrap(runs, width - 2, words=False))
        ]

    return _hanging(command, "$ ", draw)


def output_parts(output: str) -> list[Part]:
    shown = output.rstrip().lstrip("\r\n")
    return [Part(partial(output_lines, portion), portion) for portion in portions(shown)] if shown else []


def output_lines(output: str, width: int, palette: Palette) -> list[Line]:
    bar = ("│ ", palette.style("border"))
    return led(wrap([(output_text(output).expandtabs(), palette.style("muted"))], width - 2, words=False), bar, bar)


def _hanging(text: str, mark: str, draw: Callable[[str, str, int, Palette], list[Line]]) -> list[Part]:
    return [
        Part(partial(draw, portion, " " * len(mark) if place else mark), portion)
        for place, portion in enumerate(portions(text))
    ]
