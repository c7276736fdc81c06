"""A download into a folder, and nowhere else. It blocks."""

import bz2
import gzip
import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from threading import Event
from typing import IO, Any, cast

from ..paths import is_within

MOST_BYTES = 4 << 30
MOST_FILES = 200_000
_CHUNK = 1 << 20

_COMPRESSED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


class BadArchive(Exception):
    """Its text completes "The download cannot be unpacked: "."""


def unpack(download: str, folder: str, program: str, stop: Event) -> str:
    """Returns where the program is, relative to the folder. The kind is told by content: an address may not say."""
    writer = _Writer(folder, stop)
    target = writer.place(program)
    with open(download, "rb") as file:
        start = file.read(8)
    opener = next((opener for magic, opener in _COMPRESSED.items() if start.startswith(magic)), open)
    try:
        if start.startswith(b"PK\x03\x04"):
            _unzip(download, writer)
        else:
            with opener(download, "rb") as content:
                is_tar = content.read(262)[257:] == b"ustar"
                content.seek(0)
                _untar(content, writer) if is_tar else writer.file(program, content, 0)
        writer.make_links()
    except _DAMAGE as error:
        raise BadArchive(f"it is damaged ({error})") from None
    except OSError as error:
        raise BadArchive(error.strerror or f"it is damaged ({error})") from None
    if not os.path.isfile(target):
        raise BadArchive(f"there is no {program} in it")
    os.chmod(target, 0o700)
    return os.path.relpath(target, writer.root)


def _unzip(download: str, writer: "_Writer") -> None:
    with zipfile.ZipFile(download) as archive:
        writer.count(0, sum(member.file_size for member in archive.infolist()), ahead=True)
        for member in archive.infolist():
            if member.is_dir():
                writer.folder(member.filename)
                continue
            with archive.open(member) as content:
                if stat.S_ISLNK(mode := member.external_attr >> 16):
                    writer.link(member.filename, os.fsdecode(content.read(4096)))
                else:
                    writer.file(member.filename, content, mode)


def _untar(content: IO[bytes], writer: "_Writer") -> None:
    with tarfile.open(fileobj=cast("IO[bytes]", _InChunks(content)), mode="r:") as archive:
        for member in archive:
            writer.count(0, member.size, ahead=True)
            if member.isdir():
                writer.folder(member.name)
            elif member.issym():
                writer.link(member.name, member.linkname)
            elif member.islnk():
                writer.second_name(member.name, member.linkname)
            elif member.isfile() and (file := archive.extractfile(member)):
                writer.file(member.name, file, member.mode)
            else:
                raise BadArchive(f"{member.name!r} is neither a file nor a folder")


class _InChunks:
    """tarfile reads a long name whole, however long its header says that it is."""

    def __init__(self, content: IO[bytes]) -> None:
        self._content, self.seek, self.tell, self.seekable = content, content.seek, content.tell, content.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _CHUNK:
            raise BadArchive(f"it has a header of more than {_CHUNK >> 20} MiB")
        return self._content.read(size)


class _Writer:
    """Symbolic links are made last, so nothing is ever written through one."""

    def __init__(self, folder: str, stop: Event) -> None:
        self.root = os.path.realpath(folder)
        self._stop = stop
        self._links: dict[str, str] = {}
        self._files = self._bytes = 0

    def place(self, name: str) -> str:
        if not is_within(path := os.path.normpath(os.path.join(self.root, name)), self.root):
            raise BadArchive(f"{name!r} leads out of its folder")
        return path

    def count(self, files: int, size: int, *, ahead: bool = False) -> None:
        """With `ahead` the size is only announced."""
        if self._stop.is_set():
            raise BadArchive("it was interrupted")
        if self._files + files > MOST_FILES or self._bytes + size > MOST_BYTES:
            raise BadArchive(f"it holds more than {MOST_FILES:,} files or {MOST_BYTES >> 30} GiB")
        self._files, self._bytes = self._files + files, self._bytes + size * (not ahead)

    def folder(self, name: str) -> None:
        self.count(1, 0)
        os.makedirs(self.place(name), 0o700, exist_ok=True)

    def file(self, name: str, content: IO[bytes], mode: int) -> None:
        with open(self._ready(name), "wb") as file:
            os.fchmod(file.fileno(), 0o700 if mode & 0o111 else 0o600)
            while chunk := content.read(_CHUNK):
                self.count(0, len(chunk))
                file.write(chunk)

    def second_name(self, name: str, first: str) -> None:
        os.link(self.place(first), self._ready(name))

    def link(self, name: str, target: str) -> None:
        self._links[self._ready(name)] = target

    def make_links(self) -> None:
        # The folder of each exists by now, so no link can take its place.
        for path, target in self._links.items():
            os.symlink(target, path)
        for path in self._links:
            if not is_within(os.path.realpath(path), self.root):
                raise BadArchive(f"{os.path.relpath(path, self.root)!r} leads out of its folder")

    def _ready(self, name: str) -> str:
        self.count(1, 0)
        os.makedirs(os.path.dirname(path := self.place(name)), 0o700, exist_ok=True)
        return path
