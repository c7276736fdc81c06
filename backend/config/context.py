"""context.toml: one Active Context for each project, so that none can redirect a command run in another."""

import os

from ..caller import Caller
from ..folders import Folders
from ..model.base import Model
from ..model.context import Context
from ..paths import project_of
from . import selectors
from .toml_file import TomlFile


class _Contexts(Model):
    projects: dict[str, Context] = {}


class ContextFile:
    def __init__(self, folders: Folders) -> None:
        self._file = TomlFile(os.path.join(folders.config, "context.toml"), _Contexts.model_validate)
        self.path = self._file.path

    def at(self, folder: str) -> Context:
        return self._file.read().projects.get(project(folder), Context())

    def of(self, caller: Caller) -> Context:
        """What is saved for the caller's project, under the selectors of this one call."""
        saved, given = self.at(caller.path(".")), selectors.of_call(caller.env)
        return saved.changed(given) if given else saved

    def update(self, folder: str, /, **values: str) -> None:
        """An empty value unsets its key."""
        self._change(project(folder), values)

    def clear(self, folder: str) -> None:
        with self._file.edit() as document:
            document.get("projects", {}).pop(project(folder), None)

    def forget_session(self, *references: str | None) -> None:
        for root, context in self._file.read().projects.items():
            if context.session and context.session in references:
                self._change(root, {"session": ""})

    def _change(self, root: str, values: dict[str, str]) -> None:
        with self._file.edit() as document:
            before = self._file.read().projects.get(root, Context())
            if (after := before.changed(values)) == before:
                return
            if kept := after.model_dump(exclude_defaults=True):
                document.setdefault("projects", {})[root] = kept
            else:
                del document["projects"][root]


def project(folder: str) -> str:
    """A home folder that is a checkout of dotfiles does not make one project of all that is in it."""
    root = project_of(folder)
    return folder if root == os.path.realpath(os.path.expanduser("~")) else root
