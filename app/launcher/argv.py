"""A first look at the arguments: enough to know where a command runs. The headless parser does the rest."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from .routes import PATHS, SHORT_FORMS, VALUE_FLAGS

COMPLETE = "__complete"
"""The first argument of a call from a shell's completion script; then come the shell and the line."""

_LETTERS = {"-f": "format", "-h": "help", "-V": "version"}


class Glance(NamedTuple):
    path: str
    """The leading words that name a command or a group."""
    rest: list[str]
    """The other arguments, in order."""
    flags: dict[str, str]
    """The flags by long name. A switch has an empty value, and `selector` has a line for each time it is given."""
    stray: str | None
    """The first word that is neither part of the path nor a flag's value."""


def glance(argv: Sequence[str], paths: Container[str]) -> Glance:
    """`paths` holds every command and every group. Flags may come before, between or after its words."""
    path, stray, is_short = "", None, False
    rest: list[str] = []
    flags: dict[str, str] = {}
    words = iter(argv)
    for word in words:
        if word == "--":
            rest += [word, *words]
        elif word.startswith("-") and word != "-":
            rest.append(word)
            name, joined, value = word.partition("=") if word[1] == "-" else (word[:2], word[2:], word[2:])
            name = _LETTERS.get(name, name.removeprefix("--"))
            if name in VALUE_FLAGS and not joined and (following := next(words, None)) is not None:
                rest.append(value := following)
            flags[name] = f"{flags[name]}\n{value}" if name == "selector" and name in flags else value
        elif stray is None and word and " " not in word and (longer := f"{path} {word}".lstrip()) in paths:
            path = longer
        elif stray is None and " " not in word and (longer := f"{path} {word}".lstrip()) in SHORT_FORMS:
            path, is_short = SHORT_FORMS[longer], True
        elif stray is None and word == "capabilities" and any(each.startswith(f"{path} ") for each in PATHS):
            path, rest, stray = word, [path, *rest], path
        else:
            rest.append(word)
            stray = word if stray is None else stray
    if (path, stray) == ("agent", None) and "id" in flags:  # A vault's own tools call a worker an agent.
        path = "worker"
    if is_short and "stream" not in flags:
        flags.setdefault("format", "text")
    return Glance(path, rest, flags, stray)


def without_flag(argv: Sequence[str], name: str) -> list[str]:
    """For a flag that takes a value. Another flag's value, or a word after `--`, may look the same and stays."""
    kept: list[str] = []
    words = iter(argv)
    for word in words:
        taken = [word, *words] if word == "--" else [word]
        if word.startswith("-") and _LETTERS.get(word, word.removeprefix("--")) in VALUE_FLAGS:
            taken += [following] if (following := next(words, None)) is not None else []
        kept += taken * (word.partition("=")[0] != f"--{name}")
    return kept


def split_line(line: str) -> tuple[list[str], str]:
    """The words after the program in a line that is being typed, the last of them unfinished; and any open quote."""
    import shlex

    for quote in ("", "'", '"'):
        try:
            *words, last = shlex.split(f"{line}\0{quote}")  # The NUL makes a word even after a space.
        except ValueError:
            continue
        return [*words[1:], last.removesuffix("\0")], quote
    return [""], ""
