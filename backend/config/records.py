"""Small records that only Foredeck writes: one owner-only JSON file each, so that a damaged one harms no other."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Generic

from ..errors import Code, ForedeckError, too_new
from ..files import write_atomically
from ..model.base import T

FORMAT_VERSION = 1


class Records(Generic[T]):
    def __init__(self, folder: str, kind: type[T]) -> None:
        self.folder = folder
        self._kind = kind

    def path(self, key: str) -> str:
        return os.path.join(self.folder, sha256(key.encode()).hexdigest()[:32] + ".json")

    def get(self, key: str) -> T | None:
        """None if it is missing or damaged."""
        return self._read(self.path(key))

    def require_sound(self, key: str, remedy: str) -> T | None:
        """None only if it is missing: for a record whose loss would change what happens."""
        if not (record := self.get(key)) and os.path.lexists(path := self.path(key)):
            raise ForedeckError(Code.CONFIG_INVALID, f"{path} is damaged. {remedy}", path=path)
        return record

    def all(self) -> list[T]:
        """Those that can be read."""
        found: list[T | None] = []
        for path in sorted(Path(self.folder).glob("*.json")):
            with suppress(ForedeckError):
                found.append(self._read(str(path)))
        return [record for record in found if record]

    def put(self, key: str, record: T) -> None:
        self.get(key)  # It refuses a newer format.
        stored = {"format": FORMAT_VERSION, "record": record.model_dump(mode="json")}
        write_atomically(self.path(key), json.dumps(stored, indent=2).encode())

    def drop(self, key: str) -> None:
        self.get(key)
        Path(self.path(key)).unlink(missing_ok=True)

    def _read(self, path: str) -> T | None:
        try:
            stored = json.loads(Path(path).read_bytes())
            if (version := stored["format"]) > FORMAT_VERSION:
                raise too_new(path, version, FORMAT_VERSION)
            return self._kind.model_validate(stored["record"])
        except (FileNotFoundError, IsADirectoryError, ValueError, LookupError, TypeError, RecursionError):
            return None
