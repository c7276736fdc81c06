"""A TOML file that people may edit: read again when it changes, and rewritten with its comments kept."""

import os
import tomllib
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from ..errors import Code, ForedeckError
from ..files import take_lock, write_atomically

FORMAT_VERSION = 1

T = TypeVar("T")


class TomlFile(Generic[T]):
    def __init__(self, path: str, interpret: Callable[[dict[str, Any]], T]) -> None:
        self.path = path
        self._interpret = interpret
        self._read: tuple[object, T] | None = None

    def read(self) -> T:
        status = os.stat(self.path) if os.path.exists(self.path) else None
        stamp = status and (status.st_ino, status.st_mtime_ns, status.st_size)
        if not self._read or self._read[0] != stamp:
            self._read = (stamp, self._parse(self._text()))
        return self._read[1]

    @contextmanager
    def edit(self) -> Generator[Any]:
        """The document, to change in place. It is saved only if it is still valid."""
        import tomlkit

        lock = take_lock(os.path.join(os.path.dirname(self.path), ".lock"), patience=5)
        if not lock:
            raise ForedeckError(Code.IO_FAILURE, f"Another process is holding {self.path}.", path=self.path)
        with lock:
            text = self._text()
            self._check_format(self._load(text))
            before = text.replace("\r\n", "\n") or f"format = {FORMAT_VERSION}\n"
            yield (document := tomlkit.parse(before))
            if (after := document.as_string()) != before:
                self._parse(after)
                write_atomically(self.path, (after.replace("\n", "\r\n") if "\r\n" in text else after).encode())

    def _text(self) -> str:
        try:
            return Path(self.path).read_bytes().decode("utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            raise self._invalid("it is not UTF-8 text") from None

    def _load(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise self._invalid(str(error)) from None

    def _check_format(self, data: dict[str, Any]) -> dict[str, Any]:
        version = data.pop(next((key for key in data if key.lower() == "format"), "format"), FORMAT_VERSION)
        if not str(version).isdecimal() or int(version) < 1:
            raise self._invalid(f"format is the version of the file, and should be {FORMAT_VERSION}")
        if int(version) > FORMAT_VERSION:
            message = f"{self.path} has format {version}, and this Foredeck reads {FORMAT_VERSION}. Upgrade Foredeck."
            raise ForedeckError(Code.STORE_TOO_NEW, message, path=self.path)
        return data

    def _parse(self, text: str) -> T:
        try:
            return self._interpret(self._check_format(self._load(text)))
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
            reason = "there is no such key" if problem["type"] == "extra_forbidden" else problem["msg"]
            raise self._invalid(f"{where}: {reason}") from None
        except ValueError as error:
            raise self._invalid(str(error)) from None

    def _invalid(self, reason: str) -> ForedeckError:
        return ForedeckError(Code.CONFIG_INVALID, f"{self.path}: {reason}", path=self.path)


def plain_key(key: str) -> str:
    return key.lower().replace("-", "_")


def lower_case(table: Any, *words: str) -> Any:
    """A table with its keys, and the values of the keys in `words`, as people may type them in either case."""
    if not isinstance(table, dict):
        return table
    items: dict[str, Any] = table  # pyright: ignore[reportUnknownVariableType]
    lowered = {plain_key(key): value for key, value in items.items()}
    if len(lowered) < len(items):
        twice = next(key for key in lowered if sum(plain_key(written) == key for written in items) > 1)
        raise ValueError(f"{twice} is set twice")
    return {key: value.lower() if key in words and isinstance(value, str) else value for key, value in lowered.items()}
