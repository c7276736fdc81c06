"""Files of lines that many processes append to. A line's cursor is the offset of its end."""

import os

from ...folders import open_private
from ..store import Line

_CHUNK = 1 << 16


def append(path: str, lines: list[str]) -> None:
    """In one write, so that the lines of two processes never mix."""
    with open(path, "ab", buffering=0, opener=open_private) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def read(path: str, since: int, limit: int) -> list[Line]:
    found: list[Line] = []
    try:
        with open(path, "rb") as file:
            file.seek(since)
            while len(found) < limit and (line := file.readline()).endswith(b"\n"):
                since += len(line)
                found.append(Line(since, line[:-1].decode(errors="replace")))
    except FileNotFoundError:
        pass
    return found


def last(path: str, limit: int) -> list[Line]:
    try:
        with open(path, "rb") as file:
            start, ends = file.seek(0, os.SEEK_END), 0
            while start and ends <= limit:
                size = min(start, _CHUNK)
                start = file.seek(start - size)
                ends += file.read(size).count(b"\n")
    except FileNotFoundError:
        return []
    return read(path, start, ends)[-limit:] if limit else []


def end(path: str) -> int:
    return next((line.cursor for line in last(path, 1)), 0)
