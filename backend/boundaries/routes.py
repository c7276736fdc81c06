"""How each of an agent's MCP servers reaches a runtime: in its boundary's file, over ACP, or not at all."""

from dataclasses import dataclass, field

from ..folders import Folders
from ..model.server_variables import expanded
from ..runtimes.dialects import Entry, to_entry
from ..runtimes.homes import Dialect
from ..servers.logins import Logins
from .loadout import Loadout


@dataclass(frozen=True)
class Routes:
    written: dict[str, Entry] = field(default_factory=dict[str, Entry])
    over_acp: dict[str, str] = field(default_factory=dict[str, str])
    """Why, by name."""
    switched_off: list[str] = field(default_factory=list[str])
    unsupported: list[str] = field(default_factory=list[str])

    @classmethod
    def of(cls, loadout: Loadout, dialect: Dialect | None, folders: Folders) -> "Routes":
        """Without a dialect there is no boundary."""
        routes = cls()
        for name, server in loadout.servers.items():
            if not server.enabled:
                routes.switched_off.append(name)
            elif not dialect:
                routes.over_acp[name] = "there is no boundary"
            elif not (entry := to_entry(server, dialect)):
                routes.unsupported.append(name)
            elif server.url and Logins(folders).has(server.url):
                routes.over_acp[name] = "its login is never written to a file"
            elif not dialect.expands and expanded(server, {}, keep=False) != server:
                routes.over_acp[name] = "its ${VARIABLES} must be filled in"
            else:
                routes.written[name] = entry
        return routes
