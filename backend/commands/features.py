"""The modules of declarations, and the index that `make generate` writes of them."""

import json
from importlib import import_module
from typing import Any, NamedTuple

from .base import AnyCommand, Place

TOPICS = {
    "Sessions": ("front_ends", "turns", "sessions", "accounts", "changes", "review", "history", "proposals", "watch"),
    "Board": ("tasks", "task_review", "task_work", "workers", "teams"),
    "Agents": ("agents", "preferences", "drift", "library", "packages", "runtimes", "acp_registry", "programs"),
    "Workspace": ("terminals", "forwards", "files", "trust"),
    "Upkeep": ("context", "settings", "setup", "daemon", "lifetime", "remote"),
    "Programs": (
        "guard",
        "configuration",
        "assistants",
        "servers",
        "server_logins",
        "providers",
        "cron",
        "diagnose",
        "tools",
    ),
    "Help": ("discovery", "completion"),
}
"""The features: modules of declarations. Each may also have `GROUPS`, a line of help for each group that it starts."""


class Entry(NamedTuple):
    """What is known of a command before its feature is imported."""

    feature: str
    name: str
    runs: Place
    hidden: bool
    short: str | None
    alias_of: str | None
    summary: str


def index() -> str:
    """The text of index.json: a line for each group and each command, in the order in which help lists them."""
    modules = [import_module(f".{feature}", __package__) for features in TOPICS.values() for feature in features]
    groups: dict[str, str] = {path: about for m in modules for path, about in getattr(m, "GROUPS", {}).items()}
    members: list[Any] = [member for module in modules for member in vars(module).values()]
    declared: list[type[AnyCommand]] = [m for m in members if isinstance(m, type) and "spec" in vars(m)]
    commands = {command.spec.path: _entry(command) for command in declared}
    urgent = json.dumps(sorted({command.feature() for command in declared if command.spec.urgent}))
    return f'{{"groups": {_by_lines(groups)}, "urgent": {urgent}, "commands": {_by_lines(commands)}}}\n'


def _entry(command: type[AnyCommand]) -> Entry:
    spec = command.spec
    return Entry(
        command.feature(), command.__name__, spec.runs, spec.hidden, spec.short, spec.alias_of, command.summary()
    )


def _by_lines(values: dict[str, Any]) -> str:
    return "{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in values.items()) + "\n}"
