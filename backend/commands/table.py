"""Every command, by path, in the order in which help lists them."""

from collections.abc import Iterable
from importlib import import_module
from typing import cast

from .base import AnyCommand, Command

TOPICS = {
    "Sessions": ("front_ends", "turns", "sessions", "changes", "history", "proposals", "watch"),
    "Board": ("tasks", "task_review", "task_work", "workers", "teams"),
    "Agents": ("agents", "preferences", "drift", "library", "packages", "runtimes", "acp_registry", "programs"),
    "Workspace": ("terminals", "forwards", "files", "trust"),
    "Upkeep": ("context", "settings", "setup", "daemon", "remote"),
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
    "Help": ("discovery",),
}
"""The features: modules of declarations. Each may also have `GROUPS`, a line of help for each group that it starts."""
DAILY = ("dashboard", "repl", "demo", "run", "session", "proposal", "task", "agent", "terminal", "status", "doctor")

_MODULES = [import_module(f".{feature}", __package__) for features in TOPICS.values() for feature in features]
_CLASSES = (m for module in _MODULES for m in vars(module).values() if isinstance(m, type) and issubclass(m, Command))

GROUPS: dict[str, str] = {path: about for m in _MODULES for path, about in getattr(m, "GROUPS", {}).items()}
COMMANDS = {c.spec.path: c for c in cast("Iterable[type[AnyCommand]]", _CLASSES) if "spec" in vars(c)}
LISTED = {path: command for path, command in COMMANDS.items() if not command.spec.hidden}
SHORT_FORMS = {command.spec.short: command for command in COMMANDS.values() if command.spec.short}


def under(path: str) -> list[type[AnyCommand]]:
    """The command of that path, and each listed command of that group."""
    return [c for name, c in COMMANDS.items() if name == path or (name in LISTED and name.startswith(f"{path} "))]


def children(group: str) -> dict[str, str]:
    """The next word of each listed command under a group ("" is the top), with a line about it."""
    prefix = f"{group} " if group else ""
    words = (path.removeprefix(prefix).split()[0] for path in LISTED if path.startswith(prefix))
    return {word: GROUPS.get(prefix + word) or _line(LISTED[prefix + word]) for word in words}


def by_topic() -> dict[str, list[str]]:
    """The first words of the commands that are not for every day."""
    features = {word: under(word)[0].feature() for word in children("") if word not in DAILY}
    return {topic: [word for word in features if features[word] in own] for topic, own in TOPICS.items()}


def _line(command: type[AnyCommand]) -> str:
    return f"The same as `{command.spec.alias_of}`." if command.spec.alias_of else command.summary()
