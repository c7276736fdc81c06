"""Writing a file that a person asked for: all of it or nothing, and over another only if they said so."""

import os
import shutil
from collections.abc import Generator
from contextlib import contextmanager
from typing import BinaryIO

from ..errors import needs_overwrite
from ..files import drafted
from .confine import require


@contextmanager
def new_file(path: str, *, overwrite: bool) -> Generator[BinaryIO]:
    """It is the owner's alone unless its mode is set, and gets its name when the block ends."""
    if os.path.lexists(path):
        require(path, folder=False)
        if not overwrite:
            raise needs_overwrite(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with drafted(path, private=True, publish=os.replace if overwrite else _name_if_free) as file:
        yield file


def copy(source: str, target: str, *, overwrite: bool) -> int:
    """The number of bytes. The copy has the source's permissions."""
    with open(source, "rb") as original, new_file(target, overwrite=overwrite) as file:
        shutil.copyfileobj(original, file, 1 << 20)
        os.fchmod(file.fileno(), os.fstat(original.fileno()).st_mode & 0o777)
        return file.tell()


def named_in(typed: str, path: str, source: str) -> str:
    """As with cp, a copy into a folder keeps its name."""
    return os.path.join(path, os.path.basename(source)) if typed.endswith("/") or os.path.isdir(path) else path


def _name_if_free(draft: str, path: str) -> None:
    try:
        os.link(draft, path)  # Unlike a rename, it fails if a file has appeared meanwhile.
    except OSError:
        if os.path.lexists(path):
            raise needs_overwrite(path) from None
        os.replace(draft, path)  # FAT and some network drives have no links.
