"""YAML files that people edit."""

from collections.abc import Callable
from typing import Any

from .cached import M, keep, recall
from .edited_file import FORMAT_VERSION, EditedFile, Stamp, T


class YamlFile(EditedFile[T]):
    """Numbers and dates reach `interpret` as they were typed, as text: `model: 4.10` is not 4.1."""

    _EMPTY = f"format: {FORMAT_VERSION}\n"
    MOST_BYTES = 4 << 20

    def _load(self, text: str) -> dict[str, Any]:
        from .yaml_text import load_yaml

        return load_yaml(text)

    def _open(self, text: str) -> tuple[Any, Callable[[], str]]:
        from .yaml_text import open_yaml

        return open_yaml(text, self._EMPTY)


class CachedYamlFile(YamlFile[M]):
    """Parsing YAML takes milliseconds a file, so a new process reads what the last one made of it, as JSON."""

    def __init__(self, path: str, interpret: Callable[[dict[str, Any]], M], model: type[M], cache: str) -> None:
        super().__init__(path, interpret)
        self._model, self._cache = model, cache

    def _value(self, stamp: Stamp) -> M:
        if not stamp:
            return super()._value(stamp)
        if not (value := recall(self._cache, str(stamp), self._model)):
            keep(self._cache, str(stamp), value := super()._value(stamp))
        return value
