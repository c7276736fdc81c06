"""Textual's key and mouse events as input for a terminal."""

from typing import Literal

from textual import events
from textual.keys import key_to_character

from ...backend.model.terminals import Pointed, Typed

_MODIFIERS: dict[Literal["shift", "ctrl", "alt"], str] = {"shift": "shift", "ctrl": "ctrl", "alt": "meta"}


def typed(event: events.Key) -> Typed:
    *held, name = event.key.split("+")
    if event.character and event.is_printable and set(held) <= {"shift"}:
        return Typed(kind="text", text=event.character)
    character = key_to_character(name)
    return Typed(kind="key", text="+".join([*held, character if character and character.isprintable() else name]))


def pointed(
    event: events.MouseEvent, kind: Literal["press", "release", "motion"], button: int, x: int, y: int
) -> Pointed:
    held: list[Literal["shift", "ctrl", "alt"]] = [ours for ours, its in _MODIFIERS.items() if getattr(event, its)]
    return Pointed(kind=kind, button=button if 0 <= button <= 7 else 0, x=x, y=y, modifiers=held)
