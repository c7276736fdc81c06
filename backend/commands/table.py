"""Every command, by path. A feature is imported when one of its commands is first wanted, so no start pays for all."""

import json
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path

from .base import AnyCommand, json_domain
from .features import TOPICS, Entry

DAILY = ("dashboard", "repl", "demo", "run", "session", "proposal", "task", "agent", "terminal", "status", "doctor")


class Commands(Mapping[str, type[AnyCommand]]):
    def __init__(self, entries: dict[str, Entry]) -> None:
        self.entries = entries

    def __getitem__(self, key: str) -> type[AnyCommand]:
        entry = self.entries[key]
        return getattr(import_module(f".{entry.feature}", __package__), entry.name)

    def __contains__(self, key: object) -> bool:
        return key in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


_INDEX = json.loads(Path(__file__).with_name("index.json").read_bytes())

GROUPS: dict[str, str] = _INDEX["groups"]
URGENT_FEATURES: list[str] = _INDEX["urgent"]
COMMANDS = Commands({path: Entry(*entry) for path, entry in _INDEX["commands"].items()})
LISTED = Commands({path: entry for path, entry in COMMANDS.entries.items() if not entry.hidden})
SHORT_FORMS = {entry.short: path for path, entry in COMMANDS.entries.items() if entry.short}
"""The path that each stands for."""
SHORT_GROUPS = {
    "provider": "Add and test the model providers that agents can be bound to.",
    "mcp": "Add and test MCP servers for agents, or offer Foredeck's commands as one.",
    "schedule": "Send a prompt on a schedule.",
}
"""The first words of short forms that have two."""


def step(path: str, word: str) -> str | None:
    """The path of the command or group that one more word leads to."""
    longer = f"{path} {word}".lstrip()
    return SHORT_FORMS.get(longer) or (longer if longer in COMMANDS or about_group(longer) else None)


def about_group(path: str) -> str | None:
    return SHORT_GROUPS.get(path) or GROUPS.get(path)


def for_people(line: str) -> str:
    """A path or a command line, with the short form in place of a path that would print JSON."""
    program, rest = ("foredeck ", line.removeprefix("foredeck ")) if line.startswith("foredeck ") else ("", line)
    for short, path in SHORT_FORMS.items():
        if json_domain(path) and f"{rest} ".startswith(f"{path} "):
            return program + short + rest.removeprefix(path)
    return line


def under(path: str) -> list[type[AnyCommand]]:
    """The command of that path, and each listed command of that group."""
    return [COMMANDS[name] for name in COMMANDS if name == path or (name in LISTED and name.startswith(f"{path} "))]


def children(group: str) -> dict[str, str]:
    """The next word of each listed command under a group ("" is the top), with a line about it."""
    prefix = f"{group} " if group else ""
    words = (path.removeprefix(prefix).split()[0] for path in LISTED if path.startswith(prefix))
    return {word: GROUPS.get(prefix + word) or line_about(prefix + word) for word in words}


def next_words(group: str) -> dict[str, str]:
    """`children`, and the words that a person can type there besides."""
    if not group:
        return children("") | SHORT_GROUPS
    shorts = (short for short in SHORT_FORMS if short.startswith(f"{group} "))
    return {short.removeprefix(f"{group} "): line_about(SHORT_FORMS[short]) for short in shorts} | children(group)


def line_about(path: str) -> str:
    entry = COMMANDS.entries[path]
    return f"The same as `{entry.alias_of}`." if entry.alias_of else entry.summary


def by_topic() -> dict[str, list[str]]:
    """The first words of the commands that are not for every day."""
    features = {path.partition(" ")[0]: entry.feature for path, entry in reversed(LISTED.entries.items())}
    words = [word for word in children("") if word not in DAILY and word not in SHORT_GROUPS]
    topics = {topic: [word for word in words if features[word] in own] for topic, own in TOPICS.items()}
    topics["Agents"] = [*SHORT_GROUPS, *(word for word in topics["Agents"] if not json_domain(word))]
    return topics | {"Programs": [word for word in words if json_domain(word)]}
