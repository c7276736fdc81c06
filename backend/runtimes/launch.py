"""From what a person typed after --agent to a program that can be started."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import Code, ForedeckError
from ..folders import Folders, make_private
from ..model.base import LONGEST_COMMAND
from .catalogue import RUNTIMES, Runtime, unknown_runtime
from .listed import our_name
from .programs import Program, program_of, runtime_names, started_by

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
    words = _split(agent)
    if runtime := RUNTIMES.get(our_name(agent)) or started_by(words):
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


def path_folders(env: Mapping[str, str]) -> list[str]:
    """Relative entries of PATH are skipped: they would let a workspace supply the program."""
    return [folder for folder in env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(folder)]


def find_program(name: str, env: Mapping[str, str]) -> str | None:
    return shutil.which(name, path=os.pathsep.join(path_folders(env)))


def locate(program: Program, env: Mapping[str, str]) -> str | None:
    """The file that would be started. A stored command is never relative to the folder in which it happens to run."""
    env, command = {**env, **program.env}, program.command
    if command.startswith("~/"):
        command = env.get("HOME", "") + command[1:]
    return None if "/" in command and not os.path.isabs(command) else find_program(command, env)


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


def is_available(program: Program, env: Mapping[str, str], folders: Folders) -> bool:
    """Whether it starts without a new download."""
    agreed = program.source == "path" and os.path.isdir(download_folder(program.runtime, folders))
    return program.override.enabled and bool(locate(program, env) or (agreed and find_program("npx", env)))


def default_agent(env: Mapping[str, str], folders: Folders) -> str:
    """The one installed runtime, when the person has named none."""
    programs = filter(None, (program_of(name, folders) for name in runtime_names(folders)))
    found = [p.runtime.name for p in programs if not p.runtime.bundled and is_available(p, env, folders)]
    if len(found) == 1:
        return found[0]
    if found:
        message = f"Several runtimes are installed: {', '.join(found)}. Name one with --agent, or set a default."
        suggestion = f"foredeck settings set default_agent {found[0]}"
        raise ForedeckError(
            Code.RUNTIME_AMBIGUOUS, message, field="agent", agent=None, runtimes=found, suggested_command=suggestion
        )
    message = "No agent is installed. See which you can add, or try `foredeck demo`."
    raise ForedeckError(
        Code.RUNTIME_MISSING,
        message,
        field="agent",
        agent=None,
        runtimes=list(RUNTIMES),
        suggested_command="foredeck runtime list",
    )


def plan(agent: str, workspace: str, env: Mapping[str, str], folders: Folders, *, download: bool = False) -> Launch:
    if not os.path.isdir(workspace):
        raise ForedeckError(Code.VALIDATION, f"The workspace {workspace} is not a folder.", field="workspace")
    if program := program_of(agent, folders):
        return plan_program(program, workspace, env, folders, download=download)
    runtime, (name, *args) = runtime_of(agent), _split(agent)
    if not (found := find_program(name, env)):
        raise _missing(runtime, agent, name, folders)
    return Launch(runtime, (found, *asking_args(runtime, args)), workspace, _env_for(runtime, env, folders))


def plan_program(
    program: Program, workspace: str, env: Mapping[str, str], folders: Folders, *, download: bool = False
) -> Launch:
    runtime, name = program.runtime, program.command
    if not program.override.enabled:
        suggestion = f"foredeck config agents enable {runtime.name}"
        message = f"The runtime {runtime.name} is switched off."
        raise ForedeckError(Code.RUNTIME_NOT_FOUND, message, runtime=runtime.name, suggested_command=suggestion)
    program.require_asking()
    args = asking_args(runtime, program.args)
    # A program that the user chose may be a wrapper around any runtime.
    wrapping: Mapping[str, str] = unknown_runtime(name).asking_env if program.override.command else {}
    env = _env_for(runtime, {**env, **program.env, **wrapping}, folders)
    if found := locate(program, env):
        return Launch(runtime, (found, *args), workspace, env)
    if program.source != "path":
        raise _gone(program)
    if not (runtime.package and (npx := find_program("npx", env))):
        raise _missing(runtime, runtime.name, name, folders)
    prefix = download_folder(runtime, folders)
    if not (download or os.path.isdir(prefix)):
        hint = f"Download {runtime.package} from npm and run it?"
        message = f"{name} is not installed. Add --yes to download it through npx, or run `{install_command(runtime)}`."
        raise ForedeckError(Code.MISSING_INPUT, message, field="yes", hint=hint, runtime=runtime.name)
    # With a prefix of our own, npx reads neither the workspace's .npmrc nor its node_modules.
    argv = (npx, "--yes", "--prefix", make_private(prefix), runtime.package, *args)
    return Launch(runtime, argv, workspace, env, downloads=True)


def asking_args(runtime: Runtime, args: Sequence[str]) -> tuple[str, ...]:
    """The arguments, with those that make the runtime ask."""
    is_given = runtime.asking_args and any(arg.startswith(runtime.asking_args[0]) for arg in args)
    return (*args, *(() if is_given else runtime.asking_args))


def _env_for(runtime: Runtime, env: Mapping[str, str], folders: Folders) -> dict[str, str]:
    return {**env, **runtime.asking_env, **folders.as_env()}


def _gone(program: Program) -> ForedeckError:
    name = program.runtime.name
    mend = (
        f"agent set-executable --agent {name} PATH" if program.override.command else f"registry install {name} --force"
    )
    return ForedeckError(
        Code.RUNTIME_BINARY_MISSING,
        f"{name} should start {program.command}, which is not a program.",
        field="agent",
        runtime=name,
        agent=name,
        suggested_command=f"foredeck {mend}",
    )


def _missing(runtime: Runtime, agent: str, program: str, folders: Folders) -> ForedeckError:
    install, names = install_command(runtime), ", ".join(runtime_names(folders))
    advice = f"Install Node.js if need be, then run `{install}`." if install else f"The runtimes are {names}."
    return ForedeckError(
        Code.RUNTIME_BINARY_MISSING,
        f"{program} is not a program on PATH. {advice}",
        field="agent",
        runtime=runtime.name,
        agent=agent,
        suggested_command=install or "foredeck runtime list",
    )


def _split(agent: str) -> list[str]:
    if len(agent) > LONGEST_COMMAND:
        raise ForedeckError(Code.VALIDATION, f"--agent can hold {LONGEST_COMMAND:,} characters.", field="agent")
    try:
        words = shlex.split(agent)
    except ValueError as error:
        raise ForedeckError(Code.VALIDATION, f"--agent is not a command line: {error}.", field="agent") from None
    if not words:
        raise ForedeckError(Code.VALIDATION, "--agent is empty.", field="agent")
    return words
