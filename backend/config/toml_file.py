"""TOML files that people edit."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable
from typing import Any

from .edited_file import FORMAT_VERSION, EditedFile, T

_ENDLESS_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}"""


class TomlFile(EditedFile[T]):
    _EMPTY = f"format = {FORMAT_VERSION}\n"

    def _load(self, text: str) -> dict[str, Any]:
        return load_toml(text)

    def _open(self, text: str) -> tuple[Any, Callable[[], str]]:
        import tomlkit

        document = tomlkit.parse(text)
        return document, document.as_string


def load_toml(text: str) -> dict[str, Any]:
    """Raises ValueError. A dotted key costs the parser the square of its length."""
    try:
        if text.count(".") > 1000 and re.search(_ENDLESS_KEY, text):
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        if not re.search("=\xa0|\xa0=", text):
            raise
        raise ValueError(f"{error}; there is a no-break space beside an =") from None


def plain_key(key: str) -> str:
    return key.lower().replace("-", "_")


def as_written(table: Any, key: str) -> str:
    """The person's own spelling of a key, if the table has it."""
    return next((written for written in table if key in (written.lower(), plain_key(written))), key)


def lower_case(table: Any, *words: str) -> Any:
    """A table with its keys, and the values of the keys in `words`, as people may type them in either case."""
    if not isinstance(table, dict):
        return table
    items: dict[str, Any] = table  # pyright: ignore[reportUnknownVariableType]
    lowered = {plain_key(key): value for key, value in items.items()}
    if len(lowered) < len(items):
        twice = Counter(map(plain_key, items)).most_common(1)[0][0]
        raise ValueError(f"{twice} is set twice")
    return {key: value.lower() if key in words and isinstance(value, str) else value for key, value in lowered.items()}
