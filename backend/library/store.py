"""The library: an index, and each skill's folder under its checksum, in the data folder."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import count
from typing import Any

from pydantic import Field

from ..config.edited_file import Stamp, lock_beside, stamp_of
from ..config.stored_json import StoredJson
from ..errors import Code, ForedeckError
from ..folders import Folders, make_private
from ..model.base import Model
from ..model.library import FORMATS, Capability, Kind, McpServer
from ..model.phrases import did_you_mean
from ..model.server_secrets import secrets_of
from ..redaction import remember
from .skills import Skill, read_skill

_NAME = re.compile(r"[\w@][\w .@:+-]{0,127}(?<![ .])")
_WORDS: dict[Kind | None, str] = {"skill": "skill", "mcp": "MCP server", None: "skill or MCP server"}
_MOST_DESCRIPTION = 1024

Content = Skill | McpServer


class _Index(Model):
    capabilities: list[Capability] = []
    servers: dict[str, McpServer] = Field(default={}, description="By id.")

    @cached_property
    def shelf(self) -> "Shelf":
        for server in self.servers.values():
            remember(secrets_of(server))
        return Shelf(self)


class Shelf:
    """What the library holds at one moment."""

    def __init__(self, index: _Index) -> None:
        self._by_id = {capability.id: capability for capability in index.capabilities}
        self._by_name = {(capability.kind, capability.name): capability for capability in index.capabilities}
        self._servers = dict(index.servers)
        self._copies: dict[tuple[Kind, str], list[str]] = {}
        for capability in filter(lambda capability: capability.copy_of, index.capabilities):
            self._copies.setdefault((capability.kind, capability.copy_of), []).append(capability.id)

    def all(self, kind: Kind | None = None) -> list[Capability]:
        return [self._by_name[key] for key in sorted(self._by_name) if kind in (None, key[0])]

    def find(self, reference: str, kind: Kind | None = None) -> Capability | None:
        """By id, else by name."""
        if (found := self._by_id.get(reference)) and kind in (None, found.kind):
            return found
        return self._by_name.get((kind or "skill", reference)) or self._by_name.get((kind or "mcp", reference))

    def get(self, reference: str, kind: Kind | None = None) -> Capability:
        if found := self.find(reference, kind):
            return found
        message = f"The library has no {_WORDS[kind]} named {reference!r}."
        message += did_you_mean(reference, (name for its, name in self._by_name if kind in (None, its)))
        suggestion = "foredeck capability discover"
        raise ForedeckError(Code.CAPABILITY_NOT_FOUND, message, id=reference, suggested_command=suggestion)

    def server(self, reference: str) -> McpServer:
        return self._servers[self.get(reference, "mcp").id]

    def namesakes(self, kind: Kind, name: str) -> list[Capability]:
        """The one of that name, and those that were put beside it."""
        found = [self._by_name.get((kind, name)), *(self._by_id.get(id) for id in self._copies.get((kind, name), ()))]
        return [capability for capability in found if capability and capability.deliver_as == name]

    def twin(self, name: str, content: Content) -> Capability | None:
        """The one that is this very content under this name."""
        found = self.namesakes(kind_of(content), name)
        return next((one for one in found if one.checksum == checksum_of(content, one.name)), None)


class Draft(Shelf):
    """Changes to the library, which take effect together or not at all."""

    def __init__(self, index: _Index, skills: str) -> None:
        super().__init__(index)
        self._skills = skills

    def put_skill(
        self, name: str, skill: Skill, *, replace: bool = False, source: str = "user", import_from: str = ""
    ) -> Capability:
        """The same content again changes nothing. Other content under a taken name needs `replace`."""
        existing = self._claim("skill", name, skill.checksum, replace)
        if not os.path.isdir(folder := os.path.join(self._skills, skill.checksum)):
            shutil.rmtree(f"{folder}.new", ignore_errors=True)
            skill.write_to(f"{folder}.new")
            os.rename(f"{folder}.new", folder)
        if existing and existing.checksum == skill.checksum:
            return existing
        about = {key: skill.about.get(key, "")[:_MOST_DESCRIPTION] for key in ("description", "version")}
        return self._record("skill", name, checksum=skill.checksum, source=source, import_from=import_from, **about)

    def put_server(
        self, server: McpServer, *, replace: bool = False, source: str = "user", import_from: str = ""
    ) -> Capability:
        existing = self._claim("mcp", server.name, server_checksum(server), replace)
        if existing and existing.checksum == server_checksum(server):
            return existing
        capability = self._record("mcp", server.name, source=source, import_from=import_from, **_about(server))
        self._servers[capability.id] = server
        return capability

    def put(
        self, name: str, content: Content, *, replace: bool = False, source: str = "user", import_from: str = ""
    ) -> Capability:
        if isinstance(content, Skill):
            return self.put_skill(name, content, replace=replace, source=source, import_from=import_from)
        server = content.model_copy(update={"name": name})
        return self.put_server(server, replace=replace, source=source, import_from=import_from)

    def put_beside(self, name: str, content: Content, *, source: str, import_from: str = "") -> Capability:
        """Under `name-1` or the next free name if the name is taken. A runtime still knows it as `name`."""
        names = (f"{name[:120]}-{number}" if number else name for number in count())
        free = next(free for free in names if (kind_of(content), free) not in self._by_name)
        capability = self.put(free, content, source=source, import_from=import_from)
        if free == name:
            return capability
        self._copies.setdefault((capability.kind, name), []).append(capability.id)
        return self._put(capability.model_copy(update={"copy_of": name}))

    def update_server(self, reference: str, server: McpServer) -> Capability:
        """It keeps its id, even under a new name."""
        old = self.get(reference, "mcp")
        if server.name != old.name:
            self._claim("mcp", server.name, "", replace=False)
        self.remove(old.id)
        self._servers[old.id] = server
        copy_of = old.copy_of * (server.name == old.name)
        return self._put(old.model_copy(update={"name": server.name, "copy_of": copy_of, **_about(server)}))

    def remove(self, reference: str, kind: Kind | None = None) -> Capability:
        capability = self.get(reference, kind)
        del self._by_id[capability.id], self._by_name[capability.kind, capability.name]
        self._servers.pop(capability.id, None)
        return capability

    def data(self) -> dict[str, Any]:
        return _Index(capabilities=self.all(), servers=self._servers).model_dump(mode="json")

    def _claim(self, kind: Kind, name: str, checksum: str, replace: bool) -> Capability | None:
        check_capability_name(name, kind)
        existing = self._by_name.get((kind, name))
        if existing and existing.checksum != checksum and not replace:
            raise conflict_with(existing)
        return existing

    def _record(self, kind: Kind, name: str, **fields: Any) -> Capability:
        if existing := self._by_name.get((kind, name)):
            return self._put(existing.model_copy(update=fields))
        plain = f"{kind}/{name}"
        fresh = f"{plain}/{os.urandom(3).hex()}" if plain in self._by_id else plain  # A renamed one has kept that id.
        return self._put(Capability(id=fresh, kind=kind, name=name, format=FORMATS[kind], **fields))

    def _put(self, capability: Capability) -> Capability:
        self._by_id[capability.id] = self._by_name[capability.kind, capability.name] = capability
        return capability


class Library:
    """Cheap to make: the index is kept for the process, until it changes. Every method may touch the disk."""

    def __init__(self, folders: Folders) -> None:
        self.folder = os.path.join(folders.data, "library")
        self._skills = os.path.join(self.folder, "skills")
        self._index = _index_file(self.folder)

    def read(self) -> Shelf:
        return self._index.read().shelf

    def stamp(self) -> Stamp:
        return stamp_of(self._index.path)

    @contextmanager
    def edit(self) -> Generator[Draft]:
        with lock_beside(self._index.path):
            draft = Draft(self._index.read(), make_private(self._skills))
            # Of an index that was lost or moved aside, these may be the only copies.
            strays = {name for name in os.listdir(self._skills) if not name.endswith(".new")} - self._wanted()
            try:
                with self._index.edit_under_lock() as document:
                    yield draft
                    document.update(draft.data())
            finally:
                for unused in set(os.listdir(self._skills)) - self._wanted() - strays:
                    shutil.rmtree(os.path.join(self._skills, unused), ignore_errors=True)

    def _wanted(self) -> set[str]:
        return {capability.checksum for capability in self.read().all("skill")}

    def skill_folder(self, capability: Capability) -> str:
        """To read from. It never changes: other content is another folder."""
        return os.path.join(self._skills, capability.checksum)

    def content(self, capability: Capability) -> Content:
        return self.skill(capability) if capability.kind == "skill" else self.read().server(capability.id)

    def skill(self, capability: Capability) -> Skill:
        return read_skill(self.skill_folder(capability))


@cache
def _index_file(folder: str) -> StoredJson[_Index]:
    return StoredJson(os.path.join(folder, "index.json"), _Index.model_validate)


def kind_of(content: Content) -> Kind:
    return "skill" if isinstance(content, Skill) else "mcp"


def checksum_of(content: Content, name: str) -> str:
    return (
        content.checksum if isinstance(content, Skill) else server_checksum(content.model_copy(update={"name": name}))
    )


def _about(server: McpServer) -> dict[str, Any]:
    return {"checksum": server_checksum(server), "description": server.description, "enabled": server.enabled}


def server_checksum(server: McpServer) -> str:
    return hashlib.sha256(json.dumps(server.model_dump(mode="json"), sort_keys=True).encode()).hexdigest()


def check_capability_name(name: str, kind: Kind) -> None:
    """A skill's name becomes a folder's, in every boundary."""
    if not _NAME.fullmatch(name) or len(name.encode()) > 200:
        message = f"{name!r} cannot name a {_WORDS[kind]}: use up to 128 letters, digits, spaces and . _ - : + @."
        raise ForedeckError(Code.VALIDATION, message, field="name")


def in_the_way(existing: Capability) -> dict[str, str]:
    """The details of every `CAPABILITY_CONFLICT`."""
    which = {"existing_id": existing.id, "existing_checksum": existing.checksum}
    return {"kind": existing.kind, "name": existing.name, **which}


def conflict_with(existing: Capability) -> ForedeckError:
    return ForedeckError(
        Code.CAPABILITY_CONFLICT,
        f"The library already has a different {_WORDS[existing.kind]} named {existing.name}.",
        **in_the_way(existing),
        field="on_conflict",
        choices=[{"id": "skip", "name": "Keep the library's"}, {"id": "overwrite", "name": "Replace it"}],
    )
