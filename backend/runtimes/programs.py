"""What a runtime's name stands for here: the catalogue, under the registry's installs, under the user's overrides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.programs import Source
from .bypasses import BYPASSES, Bypasses
from .catalogue import RUNTIMES, Runtime, unknown_runtime
from .installs import Install, current_folder, installed_names, read_install
from .listed import our_name
from .overrides import Override, overrides_file


@dataclass(frozen=True)
class Program:
    runtime: Runtime
    source: Source
    """`path` stands for npx too: which of them it is depends on the caller's PATH."""
    command: str
    args: tuple[str, ...]
    env: Mapping[str, str] = field(repr=False)
    kin: str | None
    """The runtime of the catalogue that it is, or that it starts."""
    override: Override
    install: Install | None

    @property
    def bypasses(self) -> Bypasses:
        return BYPASSES.get(self.kin or "", Bypasses())

    @property
    def warnings(self) -> list[str]:
        """What might stop it from asking, though that cannot be told from here."""
        carriers = (*self.bypasses.variables, *(self.runtime.home.variables if self.runtime.home else ()))
        said = f"gives {self.runtime.name} other settings, which may allow things unasked."
        return [f"{variable} {said}" for variable in carriers if variable in self.env]

    def require_asking(self) -> None:
        """A mode that does not ask is chosen for one session, where it shows, and never for all of them unseen."""
        if what := next(self.against_asking(), None):
            name = self.runtime.name
            raise ForedeckError(
                Code.ASKING_MODE_UNAVAILABLE,
                f"{what} would stop {name} from asking. To allow more, give a session --approve or --mode.",
                runtime=name,
                suggested_command=f"foredeck agent status --agent {name}",
            )

    def against_asking(self) -> Iterator[str]:
        flags = {_plain(flag) for flag in self.bypasses.flags}
        modes = {_plain(flag): asking for flag, asking in self.bypasses.mode_flags.items()}
        for arg, following in zip(self.args, (*self.args[1:], ""), strict=False):
            flag, joined, value = arg.partition("=")
            value = value if joined else following
            if _plain(flag) in flags:
                yield flag
            elif value not in modes.get(_plain(flag), (value,)):
                yield f"{flag} {value}"
        yield from (name for name, value in self.runtime.asking_env.items() if self.env.get(name, value) != value)


def runtime_names(folders: Folders) -> dict[str, str]:
    """Every runtime that is known here, with its title. A damaged file hides only what is in it."""
    titles = {name: runtime.title for name, runtime in RUNTIMES.items()}
    for name in installed_names(folders):
        with suppress(ForedeckError):
            titles.setdefault(name, install.title if (install := read_install(name, folders)) else name)
        titles.setdefault(name, name)
    with suppress(ForedeckError):
        added = {name: own.title or name for name, own in overrides_file(folders).read().items() if own.command}
        titles |= {name: title for name, title in added.items() if name not in titles}
    return titles


def program_of(name: str, folders: Folders) -> Program | None:
    """By its name or its id in the registry. None if it is no runtime."""
    name = our_name(name)
    override = overrides_file(folders).read().get(name, Override())
    return compose(name, override, read_install(name, folders), current_folder(name, folders))


def known_program(name: str, folders: Folders, field: str) -> Program:
    if program := program_of(name, folders):
        return program
    names = list(runtime_names(folders))
    raise ForedeckError(
        Code.RUNTIME_NOT_FOUND,
        f"There is no runtime named {name!r}. The runtimes are {', '.join(names)}.",
        field=field,
        runtime=name,
        runtimes=names,
        suggested_command="foredeck runtime list",
    )


def compose(name: str, override: Override, install: Install | None, install_folder: str) -> Program | None:
    known = RUNTIMES.get(name)
    source: Source
    if install:
        source, command, args = "registry", os.path.join(install_folder, install.program), install.args
    elif known:
        source, command, args = "bundled" if known.bundled else "path", known.program, known.args
    elif override.command:
        source, command, args = "custom", override.command, ()
    else:
        return None
    if override.command and source != "custom":
        source, command = "override", override.command
    args = tuple(args if override.args is None else override.args)
    kin = known or started_by((command, *args, install.source if install else ""))
    runtime = known or replace(
        kin or unknown_runtime(name), name=name, title=override.title or (install.title if install else name)
    )
    env = {**(install.env if install else {}), **override.env}
    return Program(runtime, source, command, args, env, kin and kin.name, override, install)


def started_by(words: Sequence[str]) -> Runtime | None:
    """The runtime of the catalogue whose program or package is among the words of a command line."""
    named = {part for word in words for part in (os.path.basename(word), word, word.rpartition("@")[0])}
    return next((r for r in RUNTIMES.values() if not r.bundled and named & {r.program, r.package_name}), None)


def _plain(flag: str) -> str:
    """Argument parsers take `--allowedTools` for `--allowed-tools`."""
    return flag[:2] + flag[2:].replace("-", "").lower()
