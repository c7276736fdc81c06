"""Which runtimes could start for a caller, found without starting any."""

from collections.abc import Mapping

from ..build import VERSION
from ..commands.runtimes import RuntimeCheck
from ..errors import ForedeckError
from ..folders import Folders
from .launch import find_program, install_command, installed_version, is_available, locate
from .programs import Program, known_program, runtime_names


def survey(env: Mapping[str, str], folders: Folders) -> list[RuntimeCheck]:
    found: list[RuntimeCheck] = []
    for name, title in runtime_names(folders).items():
        try:
            found.append(look_for(known_program(name, folders, "runtime"), env, folders))
        except ForedeckError as error:
            found.append(RuntimeCheck(id=name, runtime=name, title=title, available=False, issues=[error.message]))
    return found


def look_for(program: Program, env: Mapping[str, str], folders: Folders) -> RuntimeCheck:
    runtime, binary, available = program.runtime, locate(program, env), is_available(program, env, folders)
    source, version, issues = program.source, None, list[str]()
    if source == "bundled":
        version = VERSION
    elif source == "registry" and program.install:
        version = program.install.version
    elif binary:
        version = installed_version(binary) if program.kin else None
    elif source == "path":
        source = "npx" if find_program("npx", env) else None
        version = (runtime.package or "").rpartition("@")[2] if available else None
    if not program.override.enabled:
        issues.append("Switched off.")
    elif not available and program.source == "path":
        issues.append(
            "Not installed; --yes starts it through npx." if source else "Not installed, and there is no npx."
        )
    elif not available:
        issues.append(f"{program.command} is not a program.")
    try:
        program.require_asking()
    except ForedeckError as error:
        issues.append(error.message)
    return RuntimeCheck(
        id=runtime.name,
        runtime=runtime.name,
        title=runtime.title,
        available=not issues,
        enabled=program.override.enabled,
        source=source,
        binary=binary,
        version=version,
        install_command=install_command(runtime) if program.source == "path" else None,
        issues=issues,
    )
