"""The registry's document. It comes from outside, so an entry that is not as specified is left out."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, ValidationError

from ..commands.acp_registry import Distribution
from ..config.edited_file import fault_of
from ..model.base import Model
from ..model.programs import RuntimeName, Variables, Word
from ..runtimes.catalogue import RUNTIMES
from ..runtimes.launch import find_program
from ..runtimes.listed import OTHERS, OUR_NAMES

TOOLS = {"npx": "npm", "uvx": "uv"}
"""The program that installs each kind of package."""

# A name and a version. Anything else could be an option, a path or an address to the tool.
_PACKAGES = {
    "npx": r"(?P<name>(@\w[\w.-]*/)?\w[\w.-]*)(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)(@\w[\w.+-]*)?",
    "uvx": r"(?P<name>\w[\w.-]*)(\[[\w,-]+\])?((@|==)\w[\w.+!-]*)?",
}
_PROCESSORS = {"arm64": "aarch64", "amd64": "x86_64"}


class _Package(Model):
    package: str
    args: list[Word] = []
    env: Variables = {}


class _Archive(Model):
    archive: str
    cmd: Word
    args: list[Word] = []
    env: Variables = {}
    sha256: Annotated[str, Field(pattern=r"^[0-9A-Fa-f]{64}$")] | None = None


class _Distributions(Model):
    binary: dict[str, Any] = {}
    """By platform. Only our own is read."""
    npx: _Package | None = None
    uvx: _Package | None = None


class Entry(Model):
    id: RuntimeName
    name: str
    version: Annotated[str, Field(pattern=r"^[0-9][0-9A-Za-z.+_-]{0,63}$")] | None
    description: str = ""
    repository: str | None = None
    authors: list[str] = []
    license: str | None = None
    distribution: _Distributions

    def for_here(self, env: Mapping[str, str]) -> tuple[Distribution | None, str | None]:
        """The best distribution for this machine, and what keeps it from being installed."""
        offered = self.distribution
        if target := offered.binary.get(platform()):
            try:
                binary = _Archive.model_validate(target)
            except ValidationError as invalid:
                return None, f"Its entry is faulty: {fault_of(invalid)}."
            started = {"program": binary.cmd, "args": binary.args, "env": binary.env}
            checksum = binary.sha256 and binary.sha256.lower()
            return Distribution.model_validate(
                {"kind": "binary", "source": binary.archive, "sha256": checksum, **started}
            ), None
        packages = [
            Distribution.model_validate({"kind": kind, "source": p.package, "args": p.args, "env": p.env})
            for kind, p in (("npx", offered.npx), ("uvx", offered.uvx))
            if p
        ]
        if not packages:
            return None, f"It has no build for {platform()}." if self.version else "Only the registry says where it is."
        chosen = next((p for p in packages if find_program(TOOLS[p.kind], env)), None)
        if not chosen:
            return packages[0], f"It needs {' or '.join(TOOLS[p.kind] for p in packages)}, which is not on PATH."
        return chosen, None if package_name(chosen) else f"{chosen.source!r} is not the name of a package."


class _Document(Model):
    version: str | int = 1
    agents: list[Any]


def read_entries(content: bytes | str) -> tuple[list[Entry], int]:
    """With the number that were left out. A ValueError says why it is no registry."""
    try:
        document = _Document.model_validate_json(content)
    except ValidationError:
        raise ValueError("It is not a list of ACP agents.") from None
    if str(document.version).partition(".")[0] != "1":
        raise ValueError("It is in a later format than this Foredeck reads.")
    entries: dict[str, Entry] = {}
    for raw in document.agents:
        with suppress(ValidationError):
            if (entry := Entry.model_validate(raw)).version:
                entries.setdefault(entry.id, entry)
    return list(entries.values()), len(document.agents) - len(entries)


def built_in() -> list[Entry]:
    """The catalogue's runtimes at their tested versions, and the names of some more."""
    ids = {name: id for id, name in reversed(OUR_NAMES.items())}
    tested = [
        Entry(
            id=ids.get(name, name),
            name=runtime.title,
            version=runtime.package.rpartition("@")[2],
            description="The version that Foredeck is tested with.",
            distribution=_Distributions(npx=_Package(package=runtime.package, args=list(runtime.args))),
        )
        for name, runtime in RUNTIMES.items()
        if runtime.package
    ]
    return tested + [
        Entry(
            id=other.id,
            name=other.title,
            version=None,
            description=f"If it is on PATH: --agent '{' '.join((other.program, *other.args))}'",
            distribution=_Distributions(),
        )
        for other in OTHERS
    ]


def platform() -> str:
    system = os.uname()
    return f"{system.sysname.lower()}-{_PROCESSORS.get(system.machine, system.machine)}"


def package_name(package: Distribution) -> str | None:
    found = re.fullmatch(_PACKAGES[package.kind], package.source, re.ASCII)
    return found and found["name"]


def is_later(version: str, than: str) -> bool:
    return _rank(version) > _rank(than)


def _rank(version: str) -> tuple[list[int], bool, list[tuple[bool, int, str]]]:
    """As semantic versions are ordered: a release follows its pre-releases, and a build's label does not count."""
    release, _, early = version.partition("+")[0].partition("-")
    parts = [(False, int(part), "") if part.isdecimal() else (True, 0, part) for part in early.split(".")]
    return [int(number) for number in re.findall(r"\d+", release)], not early, parts
