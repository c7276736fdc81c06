"""Pieces of sentences, and of what people type, that many features have in common."""

from collections.abc import Iterable, Sequence


def some(names: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first of them, and how many are left out."""
    return separator.join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence to add to another, or nothing."""
    from difflib import get_close_matches

    return "".join(f" Did you mean {name}?" for name in get_close_matches(typed, list(known), 1))


def comma_separated(values: Iterable[str]) -> list[str]:
    """The words of a flag that may be repeated, joined by commas, or both."""
    return [word for value in values for word in map(str.strip, value.split(",")) if word]


def headline(text: str, width: int = 80) -> str:
    """The first line of a text, cut to fit a list."""
    line = text[: width * 4].strip().partition("\n")[0]
    return line if len(line) <= width else line[: width - 1] + "…"
