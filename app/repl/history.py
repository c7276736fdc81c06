"""What was typed before: one JSON line an entry, shared by every REPL of this user."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from prompt_toolkit.auto_suggest import AutoSuggest, Suggestion
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.history import History

from ...backend.files import take_lock, write_atomically
from ...backend.folders import Folders, open_private

KEPT = 2000
_HEADER = b'{"format": 1}\n'


class StoredHistory(History):
    """A file that cannot be used, or has another format, is left alone, and `problem` says so."""

    def __init__(self, folders: Folders) -> None:
        super().__init__()
        self.path = os.path.join(folders.state, "repl-history.jsonl")
        self.problem: str | None = None
        self.is_secret: Callable[[str], bool] = lambda line: False

    def load_history_strings(self) -> Iterable[str]:
        entries: list[str] = []
        for line in self._lines()[-KEPT:]:
            with suppress(ValueError):  # A line that a crash cut short.
                if isinstance(entry := json.loads(line), str):
                    entries.append(entry)
        return reversed(entries)

    def store_string(self, string: str) -> None:
        if string.startswith(" ") or self.is_secret(string):  # A space first keeps a line out, as in a shell.
            return
        try:
            if lock := take_lock(self.path + ".lock", patience=0.2):
                with lock:
                    self._append(json.dumps(string).encode() + b"\n")
        except OSError as error:
            self.problem = f"{self.path}: {error.strerror}"

    def _append(self, entry: bytes) -> None:
        lines = self._lines()
        if self.problem:
            return
        if lines and lines[-1].endswith(b"\n") and len(lines) < 2 * KEPT:
            with open(self.path, "ab", opener=open_private) as file:
                file.write(entry)
        else:
            kept = (line.rstrip() + b"\n" for line in lines[-KEPT:])
            write_atomically(self.path, b"".join([_HEADER, *kept, entry]))

    def _lines(self) -> list[bytes]:
        try:
            with open(self.path, "rb") as file:
                if json.loads(file.readline() or _HEADER) != json.loads(_HEADER):
                    raise ValueError
                return file.readlines()
        except FileNotFoundError:
            pass
        except ValueError:
            self.problem = f"{self.path} has a format that this Foredeck does not read"
        except OSError as error:
            self.problem = f"{self.path}: {error.strerror}"
        return []


class SuggestFromHistory(AutoSuggest):
    """Whole entries only: a line from the middle of an old paste is no suggestion."""

    def get_suggestion(self, buffer: Buffer, document: Document) -> Suggestion | None:
        typed = document.text
        matches = (entry for entry in reversed(buffer.history.get_strings()) if entry.startswith(typed))
        found = next((entry for entry in matches if "\n" not in entry), None) if typed.strip() else None
        return Suggestion(found[len(typed) :]) if found else None
