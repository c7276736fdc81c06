"""Every command, by path, in the order in which help lists them."""

from collections.abc import Iterable
from importlib import import_module
from typing import cast

from .base import AnyCommand, Command

FEATURES = (
    "front_ends",
    "turns",
    "sessions",
    "changes",
    "history",
    "proposals",
    "tasks",
    "task_review",
    "workers",
    "teams",
    "agents",
    "preferences",
    "drift",
    "library",
    "packages",
    "terminals",
    "forwards",
    "files",
    "trust",
    "watch",
    "runtimes",
    "acp_registry",
    "programs",
    "context",
    "settings",
    "setup",
    "daemon",
    "remote",
    "guard",
    "configuration",
    "assistants",
    "servers",
    "providers",
    "cron",
    "diagnose",
    "tools",
    "discovery",
)
"""The modules of declarations. Each may also have `GROUPS`: a line of help for each group that it starts."""

_MODULES = [import_module(f".{feature}", __package__) for feature in FEATURES]
_CLASSES = (m for module in _MODULES for m in vars(module).values() if isinstance(m, type) and issubclass(m, Command))

GROUPS: dict[str, str] = {path: about for m in _MODULES for path, about in getattr(m, "GROUPS", {}).items()}
COMMANDS = {c.spec.path: c for c in cast("Iterable[type[AnyCommand]]", _CLASSES) if "spec" in vars(c)}
LISTED = {path: command for path, command in COMMANDS.items() if not command.spec.hidden}
SHORT_FORMS = {command.spec.short: command for command in COMMANDS.values() if command.spec.short}


def under(path: str) -> list[type[AnyCommand]]:
    """The command of that path, or each listed command of that group."""
    return [COMMANDS[path]] if path in COMMANDS else [LISTED[name] for name in LISTED if name.startswith(f"{path} ")]


def children(group: str) -> dict[str, str]:
    """The next word of each listed command under a group ("" is the top), with a line about it."""
    prefix = f"{group} " if group else ""
    words = (path.removeprefix(prefix).split()[0] for path in LISTED if path.startswith(prefix))
    return {word: GROUPS.get(prefix + word) or LISTED[prefix + word].summary() for word in words}
