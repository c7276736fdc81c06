"""A package's zip file. Nothing in it is trusted, and nothing is ever unpacked by the name that it has there."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Mapping
from typing import BinaryIO

from ..errors import Code, ForedeckError
from ..library.skills import File

MOST_FILES = 20_000
MOST_BYTES = 200 << 20
_MOST_DIRECTORY_BYTES = 8 << 20
_END_RECORD = b"PK\x05\x06"


def read_archive(path: str) -> dict[str, File]:
    if not os.path.isfile(path):
        raise ForedeckError(Code.FILE_NOT_FOUND, f"{path} is not a file.", field="file", file=path)
    with open(path, "rb") as file:
        try:
            _check_directory(file)
            with zipfile.ZipFile(file) as archive:
                return _files(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeDecodeError):
            raise invalid(path, "it is not a zip file, or it is damaged") from None
        except ValueError as error:
            raise invalid(path, str(error)) from None


def zipped(files: Mapping[str, File]) -> bytes:
    """Raises ValueError for what could not be read back."""
    _check_size(len(files), sum(len(file.content) for file in files.values()))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(_checked(name))
            entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def invalid(path: str, reason: str) -> ForedeckError:
    return ForedeckError(Code.PACKAGE_INVALID_MANIFEST, f"{path} is not a usable package: {reason}.", file=path)


def _check_directory(file: BinaryIO) -> None:
    """zipfile reads the whole list of entries before they can be counted."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 70_000))
    _, found, record = file.read().rpartition(_END_RECORD)
    if found and int.from_bytes(record[8:12], "little") > _MOST_DIRECTORY_BYTES:
        _check_size(MOST_FILES + 1, 0)


def _files(archive: zipfile.ZipFile) -> dict[str, File]:
    entries, files = [entry for entry in archive.infolist() if not entry.is_dir()], dict[str, File]()
    _check_size(len(entries), sum(entry.file_size for entry in entries))
    for entry in entries:
        name, mode = _checked(entry.filename.removeprefix("./")), entry.external_attr >> 16
        if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
            raise ValueError(f"{name} is a link or a device")
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is encrypted, or packed in an unusual way")
        if name in files:
            raise ValueError(f"it holds {name} twice")
        with archive.open(entry) as packed:  # With a count, no more is inflated than the entry admits to.
            files[name] = File(packed.read(entry.file_size + 1), bool(mode & stat.S_IXUSR))
    return files


def _checked(name: str) -> str:
    if {"", ".", ".."} & set(name.split("/")) or "\\" in name:
        raise ValueError(f"the name {name} could lead out of its folder")
    return name


def _check_size(count: int, size: int) -> None:
    if count > MOST_FILES or size > MOST_BYTES:
        raise ValueError(f"a package can hold {MOST_FILES:,} files and {MOST_BYTES >> 20} MiB")
