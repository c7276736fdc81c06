"""From what a person typed after --agent to a program that can be started."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import Code, ForedeckError
from ..folders import Folders, make_private
from .catalogue import RUNTIMES, Runtime, unknown_runtime

_INTERPRETERS = ("python", "node", "bun", "deno", "npx", "uv", "env", "sh", "bash")


@dataclass(frozen=True)
class Launch:
    runtime: Runtime
    argv: tuple[str, ...]
    cwd: str
    env: Mapping[str, str] = field(repr=False)
    downloads: bool = False
    """It runs through npx, whose first start can take minutes."""


def runtime_of(agent: str) -> Runtime:
    """A command line that starts a known runtime is that runtime, so that it too is made to ask."""
    if runtime := RUNTIMES.get(agent):
        return runtime
    words = _split(agent)
    for runtime in RUNTIMES.values():
        names = {runtime.program, runtime.package_name}
        if not runtime.bundled and any(
            names & {os.path.basename(word), word, word.rpartition("@")[0]} for word in words
        ):
            return runtime
    names = [os.path.basename(word) for word in words if not word.startswith("-") and "=" not in word]
    name = next((name for name in names if name.rstrip("0123456789.") not in _INTERPRETERS), words[0])
    return unknown_runtime(os.path.splitext(name)[0])


def anchor(agent: str, cwd: str) -> str:
    """The command line with each file that it names by a relative path made absolute: it will run somewhere else."""
    if agent in RUNTIMES:
        return agent
    words = _split(agent)
    paths = (os.path.normpath(os.path.join(cwd, word)) for word in words)
    is_path = (("/" if place == 0 else ".") in word or "/" in word for place, word in enumerate(words))
    return shlex.join(
        path if named and os.path.isfile(path) else word
        for word, path, named in zip(words, paths, is_path, strict=True)
    )


def find_program(name: str, env: Mapping[str, str]) -> str | None:
    """Relative entries of PATH are skipped: they would let a workspace supply the program."""
    folders = [folder for folder in env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(folder)]
    return shutil.which(name, path=os.pathsep.join(folders))


def download_folder(runtime: Runtime, folders: Folders) -> str:
    """It exists once the person has said yes to downloading the runtime."""
    return os.path.join(folders.state, "npx", runtime.name)


def install_command(runtime: Runtime) -> str | None:
    return runtime.package and f"npm install -g {runtime.package_name}"


def login_command(agent: str) -> str:
    return f"foredeck session authenticate --agent {shlex.quote(agent)}"


def installed_version(program: str) -> str | None:
    """From the npm package that the program is in. Asking the program itself would take seconds."""
    for folder in Path(program).resolve().parents[:4]:
        with suppress(OSError, ValueError):
            return json.loads((folder / "package.json").read_bytes()).get("version")
    return None


def is_available(runtime: Runtime, env: Mapping[str, str], folders: Folders) -> bool:
    agreed = os.path.isdir(download_folder(runtime, folders))
    return bool(find_program(runtime.program, env) or (agreed and find_program("npx", env)))


def default_agent(env: Mapping[str, str], folders: Folders) -> str:
    """The one installed runtime, when the person has named none."""
    found = [name for name, runtime in RUNTIMES.items() if not runtime.bundled and is_available(runtime, env, folders)]
    if len(found) == 1:
        return found[0]
    if found:
        message = f"Several runtimes are installed: {', '.join(found)}. Name one with --agent, or set a default."
        suggestion = f"foredeck settings set default_agent {found[0]}"
        raise ForedeckError(
            Code.RUNTIME_AMBIGUOUS, message, field="agent", runtimes=found, suggested_command=suggestion
        )
    message = "No agent is installed. See which you can add, or try `foredeck demo`."
    raise ForedeckError(
        Code.RUNTIME_MISSING, message, field="agent", runtimes=list(RUNTIMES), suggested_command="foredeck runtime list"
    )


def plan(agent: str, workspace: str, env: Mapping[str, str], folders: Folders, *, download: bool = False) -> Launch:
    if not os.path.isdir(workspace):
        raise ForedeckError(Code.VALIDATION, f"The workspace {workspace} is not a folder.", field="workspace")
    runtime = runtime_of(agent)
    name, *args = (runtime.program, *runtime.args) if agent in RUNTIMES else _split(agent)
    if runtime.asking_args and not any(arg.startswith(runtime.asking_args[0]) for arg in args):
        args += runtime.asking_args
    env = {**env, **runtime.asking_env, **folders.as_env()}
    if program := find_program(name, env):
        return Launch(runtime, (program, *args), workspace, env)
    npx = find_program("npx", env)
    if not (agent in RUNTIMES and runtime.package and npx):
        raise _missing(runtime, agent, name)
    prefix = download_folder(runtime, folders)
    if not (download or os.path.isdir(prefix)):
        hint = f"Download {runtime.package} from npm and run it?"
        message = f"{name} is not installed. Add --yes to download it through npx, or run `{install_command(runtime)}`."
        raise ForedeckError(Code.MISSING_INPUT, message, field="yes", hint=hint, runtime=runtime.name)
    # With a prefix of our own, npx reads neither the workspace's .npmrc nor its node_modules.
    argv = (npx, "--yes", "--prefix", make_private(prefix), runtime.package, *args)
    return Launch(runtime, argv, workspace, env, downloads=True)


def _missing(runtime: Runtime, agent: str, program: str) -> ForedeckError:
    install = install_command(runtime)
    advice = (
        f"Install Node.js if need be, then run `{install}`." if install else f"The runtimes are {', '.join(RUNTIMES)}."
    )
    return ForedeckError(
        Code.RUNTIME_BINARY_MISSING,
        f"{program} is not a program on PATH. {advice}",
        field="agent",
        runtime=runtime.name,
        agent=agent,
        suggested_command=install or "foredeck runtime list",
    )


def _split(agent: str) -> list[str]:
    try:
        words = shlex.split(agent)
    except ValueError as error:
        raise ForedeckError(Code.VALIDATION, f"--agent is not a command line: {error}.", field="agent") from None
    if not words:
        raise ForedeckError(Code.VALIDATION, "--agent is empty.", field="agent")
    return words
