"""Decides how a command line reaches another machine."""

import os

from ....backend.folders import Folders
from ....backend.remote.link import SHELL, Address, Link
from ..argv import Glance, without_flag
from ..routes import PATHS

_THEIR_FLAGS = ("cwd", "workspace", "selector", "vault", "via", "ensure-daemon", *(f"{n}-dir" for n in Folders._fields))
_ON_BOTH = ("dashboard", "repl", "demo", "terminal attach", "file upload", "file download")
_GROUPS_ON_BOTH = ("port-forward", "settings")
_DISPLAY = ("TERM", "COLORTERM", "NO_COLOR")


def address_of(host: str, seen: Glance) -> Address:
    return Address(host, dict(os.environ), {name: seen.flags[name] for name in _THEIR_FLAGS if name in seen.flags})


def is_shell(seen: Glance) -> bool:
    return not seen.path and seen.stray == SHELL and "--" in seen.rest[:-2]


def needs_no_host(seen: Glance) -> bool:
    """Help is the same on both machines, and what a shell here will load must come from here."""
    if is_shell(seen):
        return False
    is_group = PATHS.get(seen.path) == "group" or (not seen.path and seen.stray is not None)
    is_group = is_group or not (seen.path or (os.isatty(0) and os.isatty(1)))
    return is_group or seen.path in ("help", "completion") or bool(seen.flags.keys() & {"help", "version"})


def runs_on_both(seen: Glance) -> bool:
    """Whether this process has work of its own: a screen, or a file, a port or a setting of this machine."""
    if seen.path == "session export":
        return bool(seen.flags.keys() & {"output", "-o", "stdin"})
    return not is_shell(seen) and (seen.path in ("", *_ON_BOTH) or seen.path.partition(" ")[0] in _GROUPS_ON_BOTH)


def open_channels(address: Address, seen: Glance) -> Link:
    """Before anything is painted, so that ssh can ask its questions."""
    flags = dict(address.flags)
    if seen.path == "repl" and flags.get("workspace") and "agent" not in seen.flags:  # It is as if started there.
        flags["cwd"] = _within(flags.get("cwd", ""), flags.pop("workspace"))
    return Link(address._replace(flags=flags)).greet(mode="channels")


def run_there(address: Address, argv: list[str], seen: Glance) -> int:
    place, words = PATHS.get(seen.path), without_flag(argv, "host")
    is_whole = place == "terminal" or seen.path == "session authenticate"
    reads = is_whole or _names_stdin(words, seen)
    display = {name: os.environ[name] for name in _DISPLAY if name in os.environ}
    if place in ("store", "anywhere") and not is_whole and seen.flags.get("via") in (None, "daemon"):
        from .relaying import Relayed

        return Relayed(address, [f"--host={address.host}", *words], display, reads_stdin=reads).play()
    from .lending import lend

    return lend(address, words, display, reads_stdin=reads, takes_terminal=is_whole)


def _names_stdin(argv: list[str], seen: Glance) -> bool:
    """The other machine gets our input only if the command line says that it is input."""
    return "stdin" in seen.flags or "-" in argv or seen.path.partition(" ")[0] in ("config", "diagnose")


def _within(folder: str, path: str) -> str:
    return path if path.startswith("~") else os.path.join(folder, path)
