"""A file that people may edit: read again when it changes, and rewritten with its comments kept."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any, BinaryIO, Generic, TypeVar

from pydantic import ValidationError

from ..errors import Code, ForedeckError, too_new
from ..files import require_lock, write_atomically

FORMAT_VERSION = 1

T = TypeVar("T")
Stamp = tuple[int, int, int, int] | None


class EditedFile(ABC, Generic[T]):
    """A subclass supplies the syntax, and raises ValueError where the text breaks it."""

    _EMPTY: str
    MOST_BYTES = 64 << 20

    def __init__(self, path: str, interpret: Callable[[dict[str, Any]], T]) -> None:
        self.path = path
        self._interpret = interpret
        self._read: tuple[Stamp, T] | None = None

    @abstractmethod
    def _load(self, text: str) -> dict[str, Any]: ...

    @abstractmethod
    def _open(self, text: str) -> tuple[Any, Callable[[], str]]:
        """The document to edit, and what gives its text afterwards."""

    def read(self) -> T:
        stamp = stamp_of(self.path)
        if not self._read or self._read[0] != stamp:
            self._read = (stamp, self._value(stamp))
        return self._read[1]

    @contextmanager
    def edit(self) -> Generator[Any]:
        """The document, to change in place. It is saved only if it is still valid."""
        with lock_beside(self.path), self.edit_under_lock() as document:
            yield document

    @contextmanager
    def edit_under_lock(self) -> Generator[Any]:
        """For one who holds `lock_beside` already."""
        with self._naming_faults():
            text = self._text()
            self._check_format(self._load(text))
            before = text.replace("\r\n", "\n") or self._EMPTY
            document, written = self._open(before)
        yield document
        if (after := written()) == before:
            return
        content = (after.replace("\n", "\r\n") if "\r\n" in text else after).encode()
        with self._naming_faults():
            self._check_size(content)
            self._interpret(self._check_format(self._load(after)))
        write_atomically(self.path, content)

    def _value(self, stamp: Stamp) -> T:
        with self._naming_faults():
            return self._interpret(self._check_format(self._load(self._text()) if stamp else {}))

    def _text(self) -> str:
        try:
            with open(self.path, "rb") as file:
                return self._check_size(file.read(self.MOST_BYTES + 1)).decode("utf-8-sig")
        except FileNotFoundError:
            return ""
        except IsADirectoryError:
            raise ValueError("it is a folder") from None

    def _check_size(self, content: bytes) -> bytes:
        if len(content) > self.MOST_BYTES:
            raise ValueError(f"it is larger than {self.MOST_BYTES >> 20} MiB")
        return content

    def _check_format(self, data: dict[str, Any]) -> dict[str, Any]:
        version = data.pop(next((key for key in data if key.lower() == "format"), "format"), FORMAT_VERSION)
        if not str(version).isdecimal() or int(version) < 1:
            raise ValueError(f"format is the version of the file, and should be {FORMAT_VERSION}")
        if int(version) > FORMAT_VERSION:
            raise too_new(self.path, version, FORMAT_VERSION)
        return data

    @contextmanager
    def _naming_faults(self) -> Generator[None]:
        try:
            yield
        except (ValueError, RecursionError) as error:
            raise ForedeckError(Code.CONFIG_INVALID, f"{self.path}: {fault_of(error)}", path=self.path) from None


def fault_of(error: ValueError | RecursionError) -> str:
    """What is wrong with a file, without the value: it may be a secret."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text"
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
    reason = "there is no such key" if problem["type"] == "extra_forbidden" else problem["msg"]
    return f"{where}: {reason.removeprefix('Value error, ')}".removeprefix(": ")


def stamp_of(path: str) -> Stamp:
    """What changes whenever the file does; None if there is no file."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def lock_beside(path: str) -> BinaryIO:
    """The one lock of a file's folder, held until it is closed."""
    return require_lock(os.path.join(os.path.dirname(path), ".lock"), 5, path)
