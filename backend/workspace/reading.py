"""Some lines of a file, in bounded memory whatever the file holds."""

import codecs
import os
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from ..model.files import FileText

_MOST_CHARACTERS = 4_000_000
_MOST_LINES = 100_000
_LONGEST_LINE = 100_000
_SNIFFED = 8000


def read_lines(path: str, shown: str, first: int, count: int | None) -> FileText:
    size = os.path.getsize(path)
    with open(path, "rb") as raw:
        start = raw.read(_SNIFFED)
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b"\0" in start and not is_wide:
        return FileText(id=shown, size=size, binary=True)
    kept: list[str] = []
    cut: list[int] = []
    room, next_line = _MOST_CHARACTERS, None
    with open(path, encoding="utf-16" if is_wide else "utf-8-sig", errors="replace", newline="\n") as file:
        for number, (line, is_cut) in enumerate(islice(_lines(file), min(first - 1, size), None), first):
            if len(kept) in (count, _MOST_LINES) or room <= 0:
                next_line = number
                break
            kept.append(line)
            cut += [number] * is_cut
            room -= len(line)
    return FileText(id=shown, size=size, text="".join(kept), line=first, next_line=next_line, cut_lines=cut)


def _lines(file: TextIO) -> Iterator[tuple[str, bool]]:
    while line := file.readline(_LONGEST_LINE):
        rest, is_cut = line, False
        while not rest.endswith("\n") and (rest := file.readline(_LONGEST_LINE)):
            is_cut = is_cut or rest != "\n"
        yield line + "\n" * (rest.endswith("\n") and not line.endswith("\n")), is_cut
