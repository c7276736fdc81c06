"""Files of lines that many processes append to. A line's cursor is the offset of its end."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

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


def latest_holding(path: str, *words: str) -> Iterator[Line]:
    """The lines that have one of the words, from the last back. The rest are never split or decoded."""
    pattern = re.compile("|".join(map(re.escape, words)).encode())
    with suppress(FileNotFoundError), open(path, "rb") as file:
        start, rest = file.seek(0, os.SEEK_END), b""
        while start:
            size = min(start, _CHUNK)
            start = file.seek(start - size)
            block = file.read(size) + rest
            rest = block[: (block.find(b"\n") + 1 or len(block)) if start else 0]  # It may begin in the block before.
            for found in reversed(list(pattern.finditer(block, len(rest)))):
                if stop := block.find(b"\n", found.end()) + 1:
                    text = block[block.rfind(b"\n", 0, found.start()) + 1 : stop - 1]
                    yield Line(start + stop, text.decode(errors="replace"))


def end(path: str) -> int:
    return next((line.cursor for line in last(path, 1)), 0)
