"""agents/NAME.yaml in the config folder."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import NamedTuple

from ..config.edited_file import FORMAT_VERSION, Stamp, lock_beside, stamp_of
from ..config.stored_json import StoredJson
from ..config.yaml_file import CachedYamlFile, YamlFile
from ..errors import Code, ForedeckError
from ..files import write_atomically
from ..folders import Folders
from ..model.agents import Agent
from ..model.base import Model
from ..model.phrases import did_you_mean
from ..paths import shown
from .document import agent_from, data_of
from .names import check_name, is_name

_MOST_INSTRUCTION_BYTES = 1 << 20
_FILE_NAME = "a name of small letters, digits and hyphens, and then .yaml"


class Broken(NamedTuple):
    name: str
    problem: str


class _Identities(Model):
    """Kept apart from the agents' files, so that copying one cannot give two agents one boundary.

    It is written under the agents' own lock. On macOS the two folders are one, so a lock of its own would be that one.
    """

    uids: dict[str, str] = {}
    """By name. A name that was never given up has no entry, and is its own uid."""
    former: dict[str, str] = {}
    """The uid that a name had before a rename."""


@lru_cache(maxsize=10_000)
def _agent_file(folders: Folders, name: str) -> YamlFile[Agent]:
    path, parsed = os.path.join(folders.config, "agents", f"{name}.yaml"), os.path.join(folders.cache, "agents", name)
    return CachedYamlFile(path, partial(agent_from, name=name), Agent, parsed)


@cache
def _identities_file(folders: Folders) -> StoredJson[_Identities]:
    return StoredJson(os.path.join(folders.data, "agents", "identities.json"), _Identities.model_validate)


class Agents:
    """Cheap to make: what was read is kept for the process, until the file changes. Every method may touch the disk."""

    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.folder = os.path.join(folders.config, "agents")
        self._identities = _identities_file(folders)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, f"{name}.yaml")

    def exists(self, name: str) -> bool:
        return is_name(name) and os.path.isfile(self.path(name))

    def names(self) -> list[str]:
        return [name for entry in self._entries() if is_name(name := entry.name.removesuffix(".yaml"))]

    def stamps(self) -> dict[str, Stamp]:
        """What changes whenever any agent does."""
        return {entry.name: stamp_of(entry.path) if os.path.isfile(entry) else None for entry in self._entries()}

    def find(self, name: str) -> Agent | None:
        """None for any word or command line that is no named agent. A broken file is an error."""
        return self._read(name, self._identities.read()) if self.exists(name) else None

    def get(self, name: str) -> Agent:
        if agent := self.find(name):
            return agent
        raise self.not_found(name)

    def by_uid(self, uid: str) -> Agent | None:
        name = self.name_of(uid)
        return self.find(name) if name else None

    def current_name(self, name: str) -> str:
        """What a renamed agent is called now, unless another has taken its name. Anything else comes back as it is."""
        if not is_name(name) or self.exists(name) or not (uid := self._identities.read().former.get(name)):
            return name
        return self.name_of(uid) or name

    def all(self) -> tuple[list[Agent], list[Broken]]:
        agents, broken, identities = list[Agent](), list[Broken](), self._identities.read()
        for entry in self._entries():
            name = entry.name.removesuffix(".yaml")
            try:
                if is_name(name) and os.path.isfile(entry):
                    agents.append(self._read(name, identities))
                else:
                    broken.append(Broken(shown(name), f"{shown(entry.path)} should be a file with {_FILE_NAME}."))
            except (ForedeckError, OSError) as error:
                broken.append(Broken(name, ForedeckError.of(error).message))
        return agents, broken

    def save(self, agent: Agent, *, overwrite: bool = False) -> Agent:
        """As a new file. One that overwrites another takes over its uid."""
        from ..config.yaml_text import dump_yaml

        path = self.path(check_name(agent.name, self.folders))
        with lock_beside(path):
            if not overwrite:
                self._require_free(agent.name)
            elif self.exists(agent.name):
                self._refuse_newer(agent.name)
            content = dump_yaml({"format": FORMAT_VERSION, **data_of(agent)}).encode()
            if len(content) > YamlFile.MOST_BYTES:
                message = f"An agent's file can hold {YamlFile.MOST_BYTES >> 20} MiB. Shorten the instructions."
                raise ForedeckError(Code.VALIDATION, message, field="system")
            write_atomically(path, content)
            return self.get(agent.name)

    def edit(self, name: str, change: Callable[[Agent], Agent]) -> Agent:
        """Read, change and write under the lock. Only what differs is rewritten, so comments stay."""
        with lock_beside(self.path("any")):
            before = self.get(name)
            self._rewrite(name, before, change(before).named(name))
            return self.get(name)

    def rename(self, old: str, new: str) -> Agent:
        check_name(new, self.folders)
        with lock_beside(self.path("any")):
            before = self.get(old)
            self._require_free(new)
            with self._identities.edit_under_lock() as table:  # First, so that it has its uid under either name.
                table.setdefault("uids", {})[new] = before.uid
            os.rename(self.path(old), self.path(new))
            self._give_up(old, renamed=before.uid)
            self._rewrite(new, before, before.named(new))
            return self.get(new)

    def delete(self, name: str) -> str:
        """Even a broken one. Returns the uid that it had."""
        with lock_beside(self.path("any")):
            if not self.exists(name):
                raise self.not_found(name)
            uid = self._identities.read().uids.get(name, name)
            os.unlink(self.path(name))
            self._give_up(name)
            return uid

    def instruction_path(self, file: str) -> str:
        return os.path.join(self.folder, os.path.expanduser(file))

    def instruction_file(self, agent: Agent, file: str) -> str:
        path = self.instruction_path(file)
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > _MOST_INSTRUCTION_BYTES:
                raise ValueError
            with open(path, encoding="utf-8-sig") as opened:
                return opened.read()
        except ValueError:
            message = f"{agent.name} takes instructions from {path}, which is not a UTF-8 file of at most 1 MiB."
            raise ForedeckError(Code.CONFIG_INVALID, message, path=self.path(agent.name)) from None

    def not_found(self, name: str) -> ForedeckError:
        if is_name(name) and os.path.lexists(path := self.path(name)):
            return ForedeckError(Code.CONFIG_INVALID, f"{path} is a folder, or a link to nothing.", path=path)
        message = f"There is no agent named {name!r}." + did_you_mean(name.lower(), self.names())
        return ForedeckError(Code.AGENT_NOT_FOUND, message, name=name, suggested_command="foredeck agent list")

    def _entries(self) -> list[os.DirEntry[str]]:
        """Those that are meant as agents. Files of instructions may lie here too."""
        with suppress(FileNotFoundError), os.scandir(self.folder) as entries:
            meant = (e for e in entries if e.name.lower().endswith((".yaml", ".yml")) and not e.name.startswith("."))
            return sorted(meant, key=lambda entry: entry.name.removesuffix(".yaml"))
        return []

    def _read(self, name: str, identities: _Identities) -> Agent:
        agent = _agent_file(self.folders, name).read()
        return agent.model_copy(update={"uid": identities.uids[name]}) if name in identities.uids else agent

    def name_of(self, uid: str) -> str | None:
        uids = self._identities.read().uids
        names = [name for name, its in uids.items() if its == uid] + [uid] * (uid not in uids)
        return next(filter(self.exists, names), None)

    def _rewrite(self, name: str, before: Agent, after: Agent) -> None:
        from ..config.yaml_text import apply_changes

        with _agent_file(self.folders, name).edit_under_lock() as document:
            apply_changes(document, data_of(before), data_of(after))

    def _give_up(self, name: str, renamed: str | None = None) -> None:
        """The next agent of this name is another agent."""
        with self._identities.edit_under_lock() as table:
            table.setdefault("uids", {})[name] = f"{name}.{os.urandom(4).hex()}"
            table.setdefault("former", {}).pop(name, None)
            if renamed:
                table["former"][name] = renamed
        with suppress(OSError):
            os.unlink(os.path.join(self.folders.cache, "agents", name))

    def _refuse_newer(self, name: str) -> None:
        try:
            self.find(name)
        except ForedeckError as error:
            if error.code == Code.STORE_TOO_NEW:
                raise

    def _require_free(self, name: str) -> None:
        if os.path.lexists(self.path(name)):
            raise ForedeckError(
                Code.AGENT_CONFLICT, f"There is already an agent named {name}.", name=name, field="name"
            )
