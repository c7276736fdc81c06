"""Where a runtime keeps a user's own set-up, and how it is pointed at another place."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Dialect:
    """How a runtime spells one MCP server."""

    types: Mapping[str, str] = field(default_factory=dict[str, str])
    """Its `type` for each of our transports, if it has such a key."""
    addresses: Mapping[str, str] = field(default_factory=lambda: {"http": "url", "sse": "url"})
    """The key of the address, for each remote transport that it has."""
    env: str = "env"
    headers: str = "headers"
    joins_command: bool = False
    """The program and its arguments are one list."""
    extras: tuple[str, ...] = ()
    """Further keys that it takes. None of them switches asking off."""
    expands: bool = False
    """It puts a variable's value in place of `${NAME}`."""


@dataclass(frozen=True)
class Places:
    """Absolute paths. None of them need exist."""

    instructions: str
    skills: str
    servers: str
    """JSON, perhaps with comments, or TOML."""


@dataclass(frozen=True)
class Home:
    variables: Mapping[str, str]
    """Each variable that moves it, with its folder in a boundary. The first is the one that moves the set-up."""
    usual: str
    """What the first variable stands for when it is unset, under the user's home folder."""
    instructions: str
    servers_file: str
    servers_key: str
    dialect: Dialect
    inner: str = ""
    """Where the files are below the first variable's folder."""
    servers_file_in_home: bool = False
    """With the variable unset, that file is in the user's home folder itself."""
    still_reads: tuple[str, ...] = ()
    """What it reads from the user's home folder even in a boundary."""
    caveat: str | None = None
    settings: Mapping[tuple[str, ...], Any] = field(default_factory=dict[tuple[str, ...], Any])
    """Keys that every boundary gets in the servers' file."""

    def places(self, env: Mapping[str, str]) -> Places:
        """Where a process with this environment looks."""
        user_home, moved = env.get("HOME", "/"), env.get(next(iter(self.variables)))
        folder = os.path.normpath(os.path.join(moved or os.path.join(user_home, self.usual), self.inner))
        servers = os.path.join(user_home if self.servers_file_in_home and not moved else folder, self.servers_file)
        return Places(os.path.join(folder, self.instructions), os.path.join(folder, "skills"), servers)

    def moved_to(self, boundary: str) -> dict[str, str]:
        return {name: os.path.normpath(os.path.join(boundary, folder)) for name, folder in self.variables.items()}
