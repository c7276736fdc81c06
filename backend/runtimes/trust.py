"""trust.toml: which of a project's powerful files the user has seen and agreed to."""

import hashlib
import os
import shlex

from ..config.toml_file import TomlFile
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.base import Model
from ..model.trust import PowerfulFile
from ..paths import project_of
from .catalogue import RUNTIMES, Runtime
from .powers import powerful_files


class _Trusted(Model):
    projects: dict[str, dict[str, str]] = {}


class Trust:
    """Its methods block. `home` is the folder that a workspace stands for: a worktree shares its checkout's trust."""

    def __init__(self, folders: Folders, user_home: str) -> None:
        self._file = TomlFile(os.path.join(folders.config, "trust.toml"), _Trusted.model_validate)
        self._user_home = os.path.realpath(user_home)

    def untrusted(self, workspace: str, home: str, runtime: Runtime | None = None) -> list[PowerfulFile]:
        """A program that is not known may be a wrapper around any that is."""
        runtimes = [runtime] if runtime and runtime is RUNTIMES.get(runtime.name) else RUNTIMES.values()
        found = powerful_files(runtimes, workspace, self._user_home)
        agreed = self._file.read().projects.get(project_of(home), {}) if found else {}
        return [file for file in found if file.digest not in agreed]

    def require(self, workspace: str, home: str, runtime: Runtime) -> None:
        if files := self.untrusted(workspace, home, runtime):
            names = ", ".join(file.id for file in files[:5]) + ", …" * (len(files) > 5)
            message = f"{runtime.name} was not started: the workspace would run or allow things through {names}."
            suggestion = f"foredeck workspace trust --workspace {shlex.quote(workspace)}"
            raise ForedeckError(Code.WORKSPACE_UNTRUSTED, message, workspace=workspace, suggested_command=suggestion)

    def has_agreed(self, digest: str) -> bool:
        """In any project, for a digest that names one place on the disk."""
        return any(digest in agreed for agreed in self._file.read().projects.values())

    def agree(self, home: str, files: list[PowerfulFile]) -> None:
        if files:
            with self._file.edit() as document:
                agreed = document.setdefault("projects", {}).setdefault(project_of(home), {})
                agreed.update({file.digest: file.id for file in files})

    def revoke(self, home: str) -> None:
        with self._file.edit() as document:
            document.get("projects", {}).pop(project_of(home), None)


def digest_of(files: list[PowerfulFile]) -> str:
    return hashlib.sha256(" ".join(file.digest for file in files).encode()).hexdigest()[:16]
