"""From an agent's old and new text to hunks that a person can read."""

import difflib
import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

_CONTEXT = 3
_EXACT_CELLS = 25_000_000
MAX_FILE = 64 * 1024 * 1024

Span = tuple[str, int, int, int, int]


@dataclass(frozen=True)
class Edit:
    """`old` may be the whole file, a hunk, or only the replaced string. Empty means a new file, or unknown."""

    path: str
    old: str
    new: str
    whole: bool = False
    """`old` and `new` are known to be the whole file."""


def read_file(path: str) -> bytes | None:
    """None for what is not a file of a size to show. A pipe or a device would never finish reading."""
    try:
        return Path(path).read_bytes() if os.path.isfile(path) and os.path.getsize(path) <= MAX_FILE else None
    except OSError:
        return None


def fingerprint(path: str) -> str | None:
    content = read_file(path)
    return None if content is None else hashlib.sha256(content).hexdigest()


def place(edit: Edit, *, everywhere: bool = False) -> Edit:
    """The edit against the file as it is now: with real line numbers, and showing what a "new" file would overwrite."""
    current = (read_file(edit.path) or b"").decode(errors="replace")
    if not edit.old:
        return replace(edit, old=current, whole=True)
    for text in (current, current.replace("\r\n", "\n")):
        if (count := text.count(edit.old)) == 1 or (count and everywhere):
            return Edit(edit.path, text, text.replace(edit.old, edit.new), whole=True)
    return edit


def unified(edit: Edit) -> tuple[str, int, int]:
    """The hunks, and the numbers of lines added and removed."""
    old, new = split_lines(edit.old), split_lines(edit.new)
    patch: list[str] = []
    added = removed = 0
    for hunk in hunks(old, new):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        patch.append(f"@@ -{_span(old_start, old_end)} +{_span(new_start, new_end)} @@\n")
        for tag, i1, i2, j1, j2 in hunk:
            if tag == "equal":
                patch += _marked(" ", old[i1:i2])
            else:
                patch += [*_marked("-", old[i1:i2]), *_marked("+", new[j1:j2])]
                removed, added = removed + i2 - i1, added + j2 - j1
    return "".join(patch), added, removed


def changed_spans(old: list[str], new: list[str]) -> list[Span]:
    """As difflib's opcodes. difflib is not asked for them, as that takes it quadratic time."""
    from rapidfuzz.distance import Indel, Levenshtein

    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(line, len(numbers)) for line in side] for side in (old, new))
    found = Indel.opcodes(a, b) if len(a) * len(b) <= _EXACT_CELLS else Levenshtein.opcodes(a, b, score_hint=64)
    opcodes: list[Span] = []
    for tag, i1, i2, j1, j2 in found.as_list():
        if tag != "equal" and opcodes and opcodes[-1][0] != "equal":  # Removed lines come before added ones.
            _, i1, _, j1, _ = opcodes.pop()
        opcodes.append((tag, i1, i2, j1, j2))
    return opcodes


def hunks(old: list[str], new: list[str]) -> list[list[Span]]:
    class Known(difflib.SequenceMatcher[str]):
        def get_opcodes(self) -> list[Span]:  # pyright: ignore[reportIncompatibleMethodOverride]
            return changed_spans(old, new)

    return list(Known().get_grouped_opcodes(_CONTEXT))


def split_lines(text: str) -> list[str]:
    """Split at newlines only: `splitlines` would also split at characters that an editor shows within a line."""
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [mark + line if line.endswith("\n") else f"{mark}{line}\n" for line in lines]


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
