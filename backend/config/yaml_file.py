"""YAML files that people edit."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..folders import open_private
from .edited_file import FORMAT_VERSION, EditedFile, Stamp, T


class YamlFile(EditedFile[T]):
    """Numbers and dates reach `interpret` as they were typed, as text: `model: 4.10` is not 4.1."""

    _EMPTY = f"format: {FORMAT_VERSION}\n"
    MOST_BYTES = 4 << 20

    def __init__(self, path: str, interpret: Callable[[dict[str, Any]], T], cache: str | None = None) -> None:
        """Parsing YAML takes milliseconds a file. With `cache`, a path, a new process reads it there as JSON."""
        super().__init__(path, interpret)
        self._cache = cache

    def _load(self, text: str) -> dict[str, Any]:
        from .yaml_text import load_yaml

        return load_yaml(text)

    def _open(self, text: str) -> tuple[Any, Callable[[], str]]:
        from .yaml_text import open_yaml

        return open_yaml(text, self._EMPTY)

    def _data(self, stamp: Stamp) -> dict[str, Any]:
        if not (self._cache and stamp):
            return super()._data(stamp)
        with suppress(OSError, ValueError, TypeError), open(self._cache, "rb") as file:
            cached, data = json.loads(file.read())
            if tuple(cached) == stamp:
                return data
        data = super()._data(stamp)
        with suppress(OSError), open(self._cache, "w", opener=open_private) as file:  # A torn one is only a miss.
            file.write(json.dumps([stamp, data]))
        return data
