"""Runtimes from the registry: `runtimes/NAME/VERSION-x/` in the data folder, with `current` leading to one of them.

A runtime is installed if and only if that link exists. A command line goes through it, and so outlasts an update.
"""

import os
import re
from contextlib import suppress
from datetime import datetime
from typing import Literal

from ..config.toml_file import TomlFile
from ..folders import Folders
from ..model.agents import NAME_PATTERN
from ..model.base import Model
from ..model.programs import Variables, Word

RECORD = "install.toml"


class Install(Model):
    id: str
    """In the registry."""
    title: str
    version: str
    kind: Literal["binary", "npx", "uvx"]
    source: str
    """The package, or the archive's address."""
    sha256: str | None = None
    program: str
    """Relative to the version's folder."""
    args: list[Word] = []
    env: Variables = {}
    installed_at: datetime


def installs_folder(folders: Folders) -> str:
    return os.path.join(folders.data, "runtimes")


def current_folder(name: str, folders: Folders) -> str:
    return os.path.join(installs_folder(folders), name, "current")


def is_installed(name: str, folders: Folders) -> bool:
    return bool(re.fullmatch(NAME_PATTERN, name)) and os.path.isdir(current_folder(name, folders))


def installed_names(folders: Folders) -> list[str]:
    with suppress(FileNotFoundError):
        return sorted(name for name in os.listdir(installs_folder(folders)) if is_installed(name, folders))
    return []


def record_in(folder: str) -> TomlFile[Install]:
    return TomlFile(os.path.join(folder, RECORD), Install.model_validate)


def read_install(name: str, folders: Folders) -> Install | None:
    return record_in(current_folder(name, folders)).read() if is_installed(name, folders) else None
