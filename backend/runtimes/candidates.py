"""Every ACP program that this machine has for a runtime, and not only the one that is started."""

import os
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..commands.programs import ProgramCandidate
from ..errors import ForedeckError
from ..folders import Folders
from ..model.programs import Source
from .catalogue import RUNTIMES
from .installs import current_folder
from .launch import find_program, installed_version, locate, path_folders
from .listed import OTHERS
from .programs import Program, known_program, runtime_names


def candidates(env: Mapping[str, str], folders: Folders) -> list[ProgramCandidate]:
    found: list[ProgramCandidate] = []
    for name in runtime_names(folders):
        with suppress(ForedeckError):  # `runtime list` says what is wrong with it.
            found += _for_runtime(known_program(name, folders, "agent"), env, folders)
    listed = {candidate.id for candidate in found}
    return found + [
        ProgramCandidate(id=path, runtime=other.id, source="path", selected=False, use=shlex.join((path, *other.args)))
        for other in OTHERS
        for path in _on_path(other.program, env)
        if path not in listed
    ]


def _for_runtime(program: Program, env: Mapping[str, str], folders: Folders) -> Iterator[ProgramCandidate]:
    name, install, started = program.runtime.name, program.install, locate(program, env)
    found: dict[str, tuple[Source, str | None, tuple[str, ...]]] = {}
    if (known := RUNTIMES.get(name)) and not known.bundled:
        found |= {path: ("path", installed_version(path), known.args) for path in _on_path(known.program, env)}
    if install:
        path = os.path.join(current_folder(name, folders), install.program)
        found[path] = "registry", install.version, tuple(install.args)
    if started and started not in found:
        found[started] = program.source, None, program.args
    for path, (source, version, args) in sorted(found.items(), key=lambda item: item[0] != started):
        use = name if path == started else shlex.join((path, *args))
        yield ProgramCandidate(id=path, runtime=name, source=source, version=version, selected=path == started, use=use)
    if not found and program.source == "path" and (package := program.runtime.package) and find_program("npx", env):
        version = package.rpartition("@")[2]
        yield ProgramCandidate(id=package, runtime=name, source="npx", version=version, selected=True, use=name)


def _on_path(program: str, env: Mapping[str, str]) -> list[str]:
    """One file that several folders lead to counts once."""
    by_file: dict[str, str] = {}
    for path in filter(None, (shutil.which(program, path=folder) for folder in path_folders(env))):
        by_file.setdefault(os.path.realpath(path), path)
    return list(by_file.values())
