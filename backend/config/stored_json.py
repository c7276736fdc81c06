"""JSON files that only Foredeck writes."""

import json
import os
from collections.abc import Callable
from typing import Any, cast

from .edited_file import FORMAT_VERSION, EditedFile, T


class StoredJson(EditedFile[T]):
    _EMPTY = json.dumps({"format": FORMAT_VERSION})

    def _load(self, text: str) -> dict[str, Any]:
        if not text and os.path.exists(self.path):  # Taken for a new start, it would orphan all that it listed.
            raise ValueError("it is empty")
        if not isinstance(data := json.loads(text or "{}"), dict):
            raise ValueError("it should hold an object")
        return cast("dict[str, Any]", data)

    def _open(self, text: str) -> tuple[Any, Callable[[], str]]:
        document = self._load(text)
        return document, lambda: json.dumps(document)
