"""A skill's folder: SKILL.md, and whatever lies beside it."""

import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..config.front_matter import MOST_CHARACTERS, front_matter
from ..errors import Code, ForedeckError
from ..folders import make_private
from ..paths import is_within, shown

MAIN = "SKILL.md"
MOST_FILES = 10_000
MOST_BYTES = 100 << 20
LIMITS = f"a skill can hold {MOST_FILES:,} files and {MOST_BYTES >> 20} MiB"
LITTER = {".git", "__pycache__", ".DS_Store"}


class File(NamedTuple):
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Skill:
    files: Mapping[str, File]
    """By relative path. One is SKILL.md."""

    @cached_property
    def checksum(self) -> str:
        total = hashlib.sha256()
        for path, file in sorted(self.files.items()):
            total.update(os.fsencode(path) + bytes([0, file.executable]) + hashlib.sha256(file.content).digest())
        return total.hexdigest()

    @property
    def text(self) -> str:
        return self.files[MAIN].content.decode("utf-8-sig", errors="replace")

    @cached_property
    def about(self) -> dict[str, str]:
        return front_matter(self.text)

    def write_to(self, folder: str) -> None:
        for name, file in self.files.items():
            make_private(os.path.dirname(path := os.path.join(folder, name)))
            mode = 0o700 if file.executable else 0o600
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as opened:
                opened.write(file.content)


def main_file(folder: str) -> str | None:
    """The name of its SKILL.md, in whatever letter case, if the folder is a skill."""
    with suppress(OSError):
        names = sorted(name for name in os.listdir(folder) if name.lower() == MAIN.lower())
        return next((name for name in names if os.path.isfile(os.path.join(folder, name))), None)
    return None


def about_folder(folder: str) -> dict[str, str]:
    """Its front matter, without reading the rest."""
    with open(os.path.join(folder, main_file(folder) or MAIN), encoding="utf-8-sig", errors="replace") as file:
        return front_matter(file.read(MOST_CHARACTERS))


def read_skill(folder: str, *, links_within: str | None = None) -> Skill:
    """A link is followed only inside the folder, or `links_within`: it could put any private file into a package."""
    if not (main := main_file(folder)):
        raise _refusal(folder, f"it holds no {MAIN}")
    root, files, size = os.path.realpath(folder), dict[str, File](), 0
    for count, (name, status) in enumerate(_walk(root, "", os.path.realpath(links_within or root), (root,)), 1):
        size += status.st_size
        if count > MOST_FILES or size > MOST_BYTES:
            raise _refusal(folder, LIMITS)
        if stat.S_ISREG(status.st_mode):
            with open(os.path.join(root, name), "rb") as file:
                files[MAIN if name == main else name] = File(file.read(), bool(status.st_mode & stat.S_IXUSR))
    return Skill(files)


def _walk(root: str, inside: str, fence: str, above: tuple[str, ...]) -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(os.path.join(root, inside)) as scan:
        entries = [entry for entry in scan if entry.name not in LITTER]
    for entry in entries:
        name = os.path.join(inside, entry.name)
        real = os.path.realpath(entry.path) if entry.is_symlink() else os.path.join(above[-1], entry.name)
        if shown(name) != name:
            raise _refusal(root, f"the name of {shown(name)} is not UTF-8")
        if entry.is_symlink() and not (is_within(real, fence) or is_within(real, root)):
            raise _refusal(root, f"{name} is a link that leads out of it")
        if real in above or (entry.is_symlink() and not os.path.exists(real)):
            continue
        yield name, entry.stat()
        if entry.is_dir():
            yield from _walk(root, name, fence, (*above, real))


def _refusal(folder: str, reason: str) -> ForedeckError:
    return ForedeckError(Code.VALIDATION, f"{shown(folder)} cannot be a skill: {reason}.", path=shown(folder))
