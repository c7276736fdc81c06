"""The Active Context: what commands use when no flag says. Each belongs to the project in which it was set."""

import os

from ..folders import Folders
from ..model.base import Model
from ..paths import project_of
from .toml_file import TomlFile


class Context(Model):
    agent: str | None = None
    workspace: str | None = None
    session: str | None = None


class _Contexts(Model):
    projects: dict[str, Context] = {}


class ContextFile:
    def __init__(self, folders: Folders) -> None:
        self._file = TomlFile(os.path.join(folders.config, "context.toml"), _Contexts.model_validate)

    def at(self, folder: str) -> Context:
        return self._file.read().projects.get(project_of(folder), Context())

    def update(self, folder: str, **values: str) -> None:
        with self._file.edit() as document:
            document.setdefault("projects", {}).setdefault(project_of(folder), {}).update(values)
