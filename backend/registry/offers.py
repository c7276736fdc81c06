"""The registry's entries beside what is installed here. It reads the disk."""

import hashlib
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..commands.acp_registry import Distribution, RegistryEntry
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..runtimes.catalogue import RUNTIMES
from ..runtimes.installs import Install, installed_names, read_install
from ..runtimes.listed import our_name
from ..runtimes.programs import started_by
from .entries import TOOLS, Entry, is_later, package_name
from .index import Index


def installs(folders: Folders) -> dict[str, Install]:
    """Those whose record can be read. Installing again mends one that cannot."""
    found: dict[str, Install] = {}
    for name in installed_names(folders):
        with suppress(ForedeckError):
            found |= {name: install} if (install := read_install(name, folders)) else {}
    return found


def offers(index: Index, here: Mapping[str, Install], env: Mapping[str, str]) -> list[RegistryEntry]:
    """With what is installed but no longer listed."""
    listed = {entry.id for entry in index.entries}
    gone = [
        RegistryEntry(
            id=install.id,
            runtime=name,
            name=install.title,
            installed_version=install.version,
            obstacle="It is not in the list.",
            made_to_ask=name in RUNTIMES,
        )
        for name, install in here.items()
        if install.id not in listed
    ]
    return sorted([*(offer(entry, here, env) for entry in index.entries), *gone], key=lambda entry: entry.id)


def offer(entry: Entry, here: Mapping[str, Install], env: Mapping[str, str]) -> RegistryEntry:
    name, (distribution, obstacle) = our_name(entry.id), entry.for_here(env)
    if name in RUNTIMES and RUNTIMES[name].bundled:
        obstacle = f"{name} is the name of a runtime that comes with Foredeck."
    had = install.version if (install := here.get(name)) and install.id == entry.id else None
    started = (distribution.program or "", distribution.source, *distribution.args) if distribution else ()
    return RegistryEntry(
        **entry.model_dump(exclude={"distribution"}),
        runtime=name,
        distribution=distribution,
        obstacle=obstacle,
        installed_version=had,
        update_available=bool(had and entry.version and is_later(entry.version, had)),
        made_to_ask=name in RUNTIMES or bool(started_by(started)),
    )


def matching(entries: Sequence[RegistryEntry], query: str) -> list[RegistryEntry]:
    """Those that have the words in their name come first."""
    words = query.casefold().split()

    def has_all(*texts: str) -> bool:
        whole = " ".join(texts).casefold()
        return all(word in whole for word in words)

    found = [e for e in entries if has_all(e.id, e.runtime, e.name, e.description, *e.authors)]
    return sorted(found, key=lambda entry: not has_all(entry.id, entry.runtime, entry.name))


def require_yes(chosen: Sequence[RegistryEntry], yes: bool, seen: str | None) -> None:
    plans = [entry.model_dump(mode="json", include={"id", "version", "distribution"}) for entry in chosen]
    digest = hashlib.sha256(repr(plans).encode()).hexdigest()[:16]
    if yes and seen in (None, digest):
        return
    steps = [_steps(entry, entry.distribution) for entry in chosen if entry.distribution]
    shown = "\n".join(["The registry has changed meanwhile."] * yes + steps)
    raise ForedeckError(
        Code.MISSING_INPUT,
        f"{shown}\nAdd --yes to go on.",
        field="yes",
        hint=f"{shown}\nGo ahead?",
        downloads=plans,
        seen=digest,
    )


def _steps(entry: RegistryEntry, what: Distribution) -> str:
    variables = [f"{name}={shlex.quote(value)}" for name, value in what.env.items()]
    started = " ".join([*variables, shlex.join([what.program or package_name(what) or "", *what.args])])
    if what.kind == "binary":
        checked = f"check that its SHA-256 is {what.sha256}" if what.sha256 else "trust it with NO checksum"
        fetched = f"download {what.source}, {checked}"
    else:
        fetched = f"install {what.source} with {TOOLS[what.kind]}, which runs its install scripts"
    version = " → ".join(filter(None, (entry.installed_version, entry.version)))
    return f"{entry.id} {version}: this will {fetched}, and run `{started}`."
