"""Who is calling. A handler is given this, and never reads the globals of its own process."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

AGENT_MARK = "FOREDECK_AGENT_RUN"
"""Set for every process that runs for an agent. codex strips variables whose name says TOKEN, KEY or SECRET."""
CONVERSATION = "FOREDECK_CONVERSATION_ID"
BOARD_VARIABLE = "VAULT_PATH"


@dataclass(frozen=True)
class Caller:
    cwd: str
    env: Mapping[str, str] = field(repr=False)
    descends_from_agent: bool = False
    unattended: bool = False
    """A schedule or a team, whose environment is only the daemon's."""

    @classmethod
    def here(cls) -> "Caller":
        return cls(os.getcwd(), dict(os.environ))

    @property
    def is_agent(self) -> bool:
        return self.descends_from_agent or AGENT_MARK in self.env

    def path(self, typed: str) -> str:
        """The real, absolute form of a path as this caller typed it."""
        if typed == "~" or typed.startswith("~/"):
            typed = self.env.get("HOME", "/") + typed[1:]
        return os.path.realpath(os.path.join(self.cwd, typed))
