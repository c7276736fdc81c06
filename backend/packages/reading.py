"""A package, checked and held in memory."""

import hashlib
import json
import re
import shlex
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple, cast

from ..agents.document import agent_from
from ..agents.names import is_name
from ..config.edited_file import FORMAT_VERSION, fault_of
from ..config.front_matter import granting_matter
from ..config.json_text import load_json
from ..config.toml_file import lower_case
from ..config.yaml_text import load_yaml
from ..errors import Code, ForedeckError, too_new
from ..library import skills
from ..library.finding import what_it_runs
from ..library.skills import File, Skill
from ..library.store import Content, check_capability_name
from ..model.agents import Agent, Reference
from ..model.library import McpServer
from ..model.packages import Blank, Manifest, PackageDetail, PackedAgent, PackedCapability
from ..runtimes.dialects import to_server
from .archive import invalid, read_archive
from .secrets import VARIABLE, blanks, without_extras

MANIFEST = "manifest.yaml"
MOST_YAML_BYTES = 4 << 20
_ABOUT = re.compile(r"\A(?:(?:name|description): [\w .,'-]*\r?\n)+")
_INLINE_COMMAND = re.compile(r"(?<![^\s(])!`([^`\n]+)`|^```!\n([^\n]+)", re.MULTILINE)


class Carried(NamedTuple):
    entry: PackedCapability
    content: Content

    @property
    def id(self) -> str:
        return f"{self.entry.kind}/{self.entry.name}"


@dataclass
class Package:
    """Its agents refer only to what it carries, by `Carried.id`: a package cannot help itself to the library."""

    source: str
    manifest: Manifest
    files: list[str]
    agents: list[Agent] = field(default_factory=list[Agent])
    carried: dict[str, Carried] = field(default_factory=dict[str, Carried])
    warnings: list[str] = field(default_factory=list[str])

    def detail(self, known_runtimes: Collection[str], *, whole: bool = True) -> PackageDetail:
        """One who is to agree sees each command whole. Afterwards, what looks like a secret in it is hidden."""
        runs = [
            f"agent {agent.name} starts {runtime}"
            for agent in self.agents
            for runtime in agent.runtime_names
            if runtime not in known_runtimes
        ]
        servers = ((id, one.content) for id, one in self.carried.items() if isinstance(one.content, McpServer))
        return PackageDetail(
            id=self.manifest.name,
            manifest=self.manifest,
            files=self.files,
            source=self.source,
            runs=runs + [power for one in self.carried.values() for power in _powers(one, whole)],
            missing=[Blank(id=id, values=values) for id, server in servers if (values := blanks(server))],
            warnings=self.warnings,
        )


def read_package(path: str) -> Package:
    return _Reader(path, read_archive(path)).read()


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class _Reader:
    def __init__(self, path: str, files: dict[str, File]) -> None:
        self._path, self._unread, self._names = path, files, sorted(files)
        self._yaml_bytes, self._reading = 0, MANIFEST
        self._ids: dict[tuple[str, str], str] = {}

    def read(self) -> Package:
        try:
            data = self._yaml(self._take(MANIFEST))
            self._check_version(data.get("schema_version"))
            manifest = Manifest.model_validate({key: value for key, value in data.items() if value is not None})
            package = Package(self._path, manifest, self._names)
            for entry in manifest.capabilities:
                self._add_capability(entry, package)
            package.agents = [self._agent(entry, package.warnings) for entry in manifest.agents]
        except ValueError as error:
            raise invalid(self._path, f"{self._reading}: {fault_of(error)}") from None
        except ForedeckError as error:
            if error.code != Code.VALIDATION:
                raise
            raise invalid(self._path, error.message.removesuffix(".")) from None
        if len({agent.name for agent in package.agents}) < len(package.agents):
            raise invalid(self._path, "two of its agents have one name")
        if not (package.agents or package.carried):
            raise invalid(self._path, "it lists no agent, skill or server")
        return package

    def _add_capability(self, entry: PackedCapability, package: Package) -> None:
        check_capability_name(entry.name, entry.kind)
        main = self._take(entry.path)
        self._verify(entry.path, entry.checksum, sha256(main.content))
        if entry.kind == "skill":
            content = self._skill(entry, main)
        else:
            content = without_extras(whole := _server(entry.name, load_json(main.content)))
            if dropped := sorted(whole.extra.keys() - content.extra.keys()):
                package.warnings.append(f"These settings of {entry.name} are left out: {', '.join(dropped)}.")
        if (one := Carried(entry, content)).id in package.carried:
            raise ValueError(f"there is another {one.id}")
        package.carried[one.id] = one
        self._ids[entry.kind, entry.source_id] = one.id
        for spelling in (entry.name, one.id):
            self._ids.setdefault((entry.kind, spelling), one.id)

    def _skill(self, entry: PackedCapability, main: File) -> Skill:
        if "/" not in entry.path:
            raise ValueError("a skill needs a folder of its own")
        folder = entry.path.rpartition("/")[0] + "/"
        after = (self._names[place] for place in range(bisect_left(self._names, folder), len(self._names)))
        beside = [name for name in takewhile(lambda name: name.startswith(folder), after) if name != entry.path]
        files = {name.removeprefix(folder): self._take(name) for name in beside} | {skills.MAIN: main}
        skill = Skill({name: file for name, file in files.items() if not skills.LITTER & set(name.split("/"))})
        if len(files) > skills.MOST_FILES or sum(len(file.content) for file in files.values()) > skills.MOST_BYTES:
            raise ValueError(skills.LIMITS)
        if clash := next((name for name in files if name.rpartition("/")[0] in files), None):
            raise ValueError(f"the folder of {clash} is also a file")
        if entry.folder_checksum:
            self._verify(folder, entry.folder_checksum, skill.checksum)
        return skill

    def _agent(self, entry: PackedAgent, warnings: list[str]) -> Agent:
        file = self._take(entry.path)
        if entry.checksum:
            self._verify(entry.path, entry.checksum, sha256(file.content))
        if not is_name(entry.name):
            raise ValueError(f"{entry.name!r} cannot name an agent")
        self._check_version((data := self._yaml(file)).pop("format", FORMAT_VERSION))
        agent, references = agent_from(data, entry.name), dict[str, Reference]()
        for reference in agent.references:
            if id := self._ids.get((reference.kind, reference.id)):
                references[id] = Reference(id=id, kind=reference.kind)
            else:
                warnings.append(f"{agent.name} goes without {reference.id}, which is not in the package.")
        warnings += (f"{agent.name} goes without the file {name}." for name in agent.instructions.files)
        warnings += [f"{agent.name} goes without its provider."] * bool(agent.provider)
        own = {"instructions": agent.instructions.model_copy(update={"files": []}), "provider": None}
        return agent.equipped(list(references.values())).model_copy(update=own)

    def _take(self, name: str) -> File:
        """Each file serves once, so a small archive cannot be installed many times over."""
        self._reading = name
        if name not in self._unread:
            raise ValueError("it is listed twice" if name in self._names else "it is missing")
        return self._unread.pop(name)

    def _yaml(self, file: File) -> dict[str, Any]:
        self._yaml_bytes += len(file.content)
        if self._yaml_bytes > MOST_YAML_BYTES:
            raise ValueError(f"a package's manifest and agents can hold {MOST_YAML_BYTES >> 20} MiB")
        return lower_case(load_yaml(file.content.decode("utf-8-sig")))

    def _check_version(self, version: Any) -> None:
        if str(version).isdecimal() and int(version) > FORMAT_VERSION:
            raise too_new(self._path, version, FORMAT_VERSION)
        if str(version) != str(FORMAT_VERSION):
            raise ValueError(f"its version should be {FORMAT_VERSION}")

    def _verify(self, name: str, want: str, got: str) -> None:
        if want.lower().removeprefix("sha256:") != got:
            message = f"{name} in {self._path} is not what the manifest says: it was changed or damaged."
            raise ForedeckError(Code.PACKAGE_CHECKSUM_MISMATCH, message, file=name, want=want, got=got)


def _server(name: str, payload: Any) -> McpServer:
    """AVM keeps a remote server's address and headers under `extra`."""
    if not isinstance(payload, dict):
        raise ValueError("it should hold an object")
    json.dumps(payload, ensure_ascii=False, allow_nan=False).encode()  # What could not be stored raises ValueError.
    entry = {key: value for key, value in cast("dict[str, Any]", payload).items() if key not in ("kind", "name")}
    extra: Any = entry.pop("extra", None)
    return to_server(name, cast("dict[str, Any]", extra) | entry if isinstance(extra, dict) else entry)


def _powers(one: Carried, whole: bool) -> Iterator[str]:
    name, content = one.entry.name, one.content
    if isinstance(content, McpServer):
        is_local = content.transport == "stdio"
        target = shlex.join([content.command, *content.args]) if is_local else content.url
        does = f"{'starts' if is_local else 'connects to'} {target if whole else what_it_runs(content)}"
        preset = [key for key, value in content.env.items() if value and not VARIABLE.fullmatch(value)]
        read = VARIABLE.findall(" ".join([*content.env.values(), *content.headers.values()]))
        yield f"server {name} {does}" + "".join(
            f", {how} {' '.join(dict.fromkeys(names))}" for how, names in (("sets", preset), ("gets", read)) if names
        )
        return
    if programs := [path for path, file in content.files.items() if file.executable]:
        yield f"skill {name} has the programs {', '.join(programs)}"
    if matter := granting_matter(content.text):
        yield f"skill {name} declares {' '.join(_ABOUT.sub('', matter).split())}"
    yield from (f"skill {name} runs {inline or block}" for inline, block in _INLINE_COMMAND.findall(content.text))
