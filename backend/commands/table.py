"""Every command, by path, in the order in which help lists them."""

from types import ModuleType
from typing import cast

from . import (
    changes,
    context,
    daemon,
    discovery,
    files,
    forwards,
    front_ends,
    history,
    proposals,
    runtimes,
    sessions,
    settings,
    terminals,
    trust,
    turns,
    watch,
)
from .base import AnyCommand, Command

GROUPS = {
    "session": "Make, prompt and manage sessions.",
    "session queue": "Change prompts that wait for their turn.",
    "proposal": "Answer what agents ask for.",
    "proposal rules": "Keep the rules that answer for you.",
    "command": "See the agent's own slash commands.",
    "skill": "See the agent's own skills.",
    "passthrough": "Run the agent's own commands and skills.",
    "terminal": "Run shells and programs that outlive their window.",
    "port-forward": "Relay a local port to another.",
    "workspace": "Look through folders, make one, and trust a project's settings.",
    "code": "Read and search the workspace's files.",
    "file": "Copy files into and out of the workspace.",
    "events": "Follow the event log.",
    "state": "Take a snapshot of everything.",
    "runtime": "See which agent programs are installed.",
    "context": "Set what this project uses when no flag says.",
    "settings": "Read and change settings.",
    "daemon": "Manage the process that keeps sessions alive.",
}


def _declared(*modules: ModuleType) -> dict[str, type[AnyCommand]]:
    members = (member for module in modules for member in vars(module).values())
    classes = (cast("type[AnyCommand]", m) for m in members if isinstance(m, type) and issubclass(m, Command))
    return {command.spec.path: command for command in classes if "spec" in vars(command)}


COMMANDS = _declared(
    front_ends,
    turns,
    sessions,
    changes,
    history,
    proposals,
    terminals,
    forwards,
    files,
    trust,
    watch,
    runtimes,
    context,
    settings,
    daemon,
    discovery,
)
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
