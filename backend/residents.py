"""Services that work in the daemon with no caller, and reach the rest through ordinary commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .caller import Caller
from .folders import Folders
from .pulse import Pulse

if TYPE_CHECKING:
    from .adapter.base import Backend


@dataclass(frozen=True)
class Lodging:
    """What a resident is given."""

    folders: Folders
    env: Mapping[str, str]
    backend: Callable[[Caller], "Backend"]

    def unattended(self, folder: str) -> "Backend":
        """Acts for the person in that folder. An agent that it starts gets a login shell's environment."""
        return self.backend(Caller(folder, self.env, unattended=True))


class Resident:
    def __init__(self, lodging: Lodging) -> None:
        self.lodging = lodging
        self.changed = Pulse()
        """Notified when `busy` may have become empty."""

    async def run(self) -> None:
        """Runs from the daemon's start until it is cancelled. Under `--via local` it is never called."""

    async def close(self) -> None:
        """Called while sessions and commands still work."""

    @property
    def busy(self) -> list[str]:
        """Work that a restart of the daemon would break off, each in a few words."""
        return []

    @property
    def wants_daemon(self) -> bool:
        """Whether an unused daemon should stay."""
        return bool(self.busy)
