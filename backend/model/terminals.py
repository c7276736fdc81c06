"""A person's terminals, what is on their screens, and what is typed into them."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Model

Run = tuple[str, str]
"""Text with no control character in it, and its style in words: `bold color(1) on #102030`."""
Line = tuple[Run, ...]

LARGEST = 500, 1000
"""Rows and columns."""
INPUT_MODES = (1, 66, 1000, 1002, 1003, 1006, 2004)
"""The DEC modes that change what a terminal sends: cursor keys, keypad, mouse and bracketed paste."""


class Terminal(Model):
    id: str
    name: str | None = None
    command: str
    workspace: str
    pid: int
    rows: int
    cols: int
    created_at: datetime
    exit_status: int | None = Field(default=None, description="Null while it runs; minus the number of a signal.")

    @property
    def label(self) -> str:
        return self.name or self.command

    @property
    def state(self) -> str:
        return "running" if self.exit_status is None else exit_words(self.exit_status)


def exit_words(status: int) -> str:
    return f"exit {status}" if status >= 0 else f"signal {-status}"


class Screen(Model):
    rows: int
    cols: int
    lines: dict[int, Line] = Field(description="By row. In a stream, only those that have changed.")
    cursor: tuple[int, int] | None = Field(default=None, description="Its column and row, unless it is hidden.")
    scrollback: int = Field(default=0, description="How many rows are kept above the screen.")
    alternate: bool = False
    modes: list[int] = []

    @property
    def wants_mouse(self) -> bool:
        return not {1000, 1002, 1003}.isdisjoint(self.modes)


class Typed(Model):
    kind: Literal["text", "key", "paste", "bytes"]
    text: str = Field(description="A key is named, as `ctrl+c`. Bytes are given as the first 256 code points.")


class Pointed(Model):
    kind: Literal["press", "release", "motion"]
    button: int = Field(ge=0, le=7, description="Left, middle and right are 1 to 3, the wheel 4 to 7, and none is 0.")
    x: int = Field(ge=0, le=10_000)
    y: int = Field(ge=0, le=10_000)
    modifiers: list[Literal["shift", "ctrl", "alt"]] = []


Input = Typed | Pointed
