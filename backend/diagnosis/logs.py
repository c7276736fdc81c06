"""The end of the daemon's log, read backwards so that its length does not matter."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..model.diagnosis import LogEntry, LogTail
from ..redaction import scrub

_STEP = 64 * 1024
_MOST_SEARCHED = 16 * 1024 * 1024
_LONGEST_ENTRY = 8000
_HEAD = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:,\d+)? ([A-Z]+) ([\w.]+): ")
_START = re.compile(b"\n" + _HEAD.pattern.encode())


def tail(path: str, count: int, needles: Sequence[str] = (), errors_only: bool = False) -> LogTail:
    """It goes on into the log that a start set aside. Lines with no time, as in a traceback, join the entry above."""
    found: list[LogEntry] = []
    needles = [needle.casefold() for needle in needles]
    sizes = {name: os.path.getsize(name) for name in (path, f"{path}.1") if os.path.exists(name)}
    for name in sizes:
        with suppress(FileNotFoundError):
            for place, data in _backwards(name):
                text = scrub(data.decode(errors="replace").rstrip())
                if not all(map(text.casefold().__contains__, needles)) or (errors_only and _level(text) == "INFO"):
                    continue
                if len(found) == count:
                    return LogTail(path=path, entries=found[::-1], complete=False)
                found.append(_entry(place, text[:_LONGEST_ENTRY]))
    return LogTail(path=path, entries=found[::-1], complete=all(size <= _MOST_SEARCHED for size in sizes.values()))


def _backwards(path: str) -> Iterator[tuple[int, bytes]]:
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        floor, start, rest = max(end - _MOST_SEARCHED, 0), end, b""
        while start > floor:
            end, start = start, file.seek(max(start - _STEP, floor))
            rest = file.read(end - start) + rest[: 4 * _LONGEST_ENTRY]
            stop = len(rest)
            for place in reversed([match.start() + 1 for match in _START.finditer(rest)]):
                yield start + place, rest[place:stop]
                stop = place
            rest = rest[:stop]
        if rest.strip():
            yield floor, rest


def _level(text: str) -> str:
    """An entry with no head is what a daemon prints when it cannot start."""
    return head[2] if (head := _HEAD.match(text)) and "\nTraceback (" not in text else "ERROR"


def _entry(place: int, text: str) -> LogEntry:
    at, source, start = (head[1], head[3], head.end()) if (head := _HEAD.match(text)) else (None, "", 0)
    return LogEntry(id=place, at=at, level=_level(text), source=source, text=text[start:])
