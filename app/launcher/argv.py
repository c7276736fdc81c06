"""A first look at the arguments: enough to know where a command runs. The headless parser does the rest."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from .routes import VALUE_FLAGS


class Glance(NamedTuple):
    path: str
    """The leading words that name a command or a group."""
    rest: list[str]
    """The other arguments, in order."""
    flags: dict[str, str]
    """The global flags by long name. A switch has an empty value."""
    stray: str | None
    """The first word that is neither part of the path nor a global flag's value."""


def glance(argv: Sequence[str], paths: Container[str]) -> Glance:
    """`paths` holds every command and every group. Global flags may come before, between or after its words."""
    path, stray = "", None
    rest: list[str] = []
    flags: dict[str, str] = {}
    words = iter(argv)
    for word in words:
        if word == "--":
            rest += [word, *words]
        elif word.startswith("-") and word != "-":
            rest.append(word)
            name, equals, value = word.partition("=")
            name = {"-f": "format", "-h": "help", "-V": "version"}.get(name, name.removeprefix("--"))
            if name in VALUE_FLAGS and not equals and (following := next(words, None)) is not None:
                rest.append(value := following)
            flags[name] = value
        elif stray is None and " " not in word and (longer := f"{path} {word}".lstrip()) in paths:
            path = longer
        else:
            rest.append(word)
            stray = word if stray is None else stray
    return Glance(path, rest, flags, stray)
