"""The Health tab's pages for providers and for MCP servers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....backend.commands.base import AnyCommand
from ....backend.commands.providers import CheckProvider, DeleteProvider, FetchModels, ListProviders, UpdateProvider
from ....backend.commands.server_logins import LogInToServer, LogOutOfServer
from ....backend.commands.servers import DeleteServer, ImportServers, ListServers, ProbeServer, ToggleServer
from ....backend.model.diagnosis import Diagnosis
from ....backend.model.providers import Provider
from ....backend.model.servers import Server
from ....backend.model.sessions import Choice
from ....widgets.bars import Hint
from ....widgets.drawing.wording import plural
from ....widgets.health.connections import ProviderList, ServerList
from ....widgets.health.forms import provider_form, server_form
from ....widgets.records import RecordPane
from ..forms import run_form
from .page import RecordsPage

if TYPE_CHECKING:
    from .tab import HealthTab


class ProvidersPage(RecordsPage[Provider]):
    TITLE = "Providers"

    def __init__(self, tab: "HealthTab") -> None:
        super().__init__(tab, RecordPane(ProviderList(tab.desk.window.palette)))
        self._listed: dict[str, list[str]] = {}
        """The models that each was last seen to offer."""
        self.flows = {
            "add": self._edit,
            "open": self._edit,
            "test": lambda provider: self.test(provider.id),
            "models": self._choose_model,
            "toggle": lambda old: self.desk.call(UpdateProvider(provider_id=old.id, enabled=not old.enabled)),
            "delete": self._delete,
        }

    async def load(self, found: Diagnosis) -> None:
        empty = f"No providers. {self.desk.keymap.name('health.add')} adds a model API for agents to run through."
        self.show((await self.desk.backend.call_if_up(ListProviders())).items, empty)

    def hints(self) -> Sequence[Hint | None]:
        chosen = self.pane.rows.record
        return self.offered(
            ("add", "health.add", "new"),
            ("open", "health.edit", "edit"),
            ("test", "provider.test", "test"),
            ("models", "provider.models", "models"),
            ("toggle", "health.toggle", "off" if chosen and chosen.enabled else "on"),
            ("delete", "health.delete", "delete"),
        )

    async def test(self, id: str) -> None:
        await self.while_busy(id, self.desk.call(CheckProvider(provider_id=id)))

    async def _edit(self, old: Provider | None) -> None:
        async def save(request: AnyCommand) -> None:
            self.point_at((await self.desk.call(request)).after.id)

        models = self._listed.get(old.id, ()) if old else ()
        await self.desk.dialogs.ask("The provider's form is ready.", provider_form(old, save, models))

    async def _choose_model(self, provider: Provider) -> None:
        listed = await self.while_busy(provider.id, self.desk.call(FetchModels(provider_id=provider.id)))
        self._listed[provider.id] = names = [model.id for model in listed.items]
        title, usual = f"{plural(len(names), 'model')}. Choose the usual one", next(iter(provider.models), None)
        if chosen := await self.desk.dialogs.choose(title, [Choice(id=name, name=name) for name in names], usual):
            models = list(dict.fromkeys([chosen, *provider.models]))
            await self.desk.call(UpdateProvider(provider_id=provider.id, models=models))

    async def _delete(self, provider: Provider) -> None:
        key = " and its key" * (provider.key_source == "stored")
        if await self.desk.dialogs.confirm(f"Delete the provider {provider.name}{key}?"):
            await self.desk.call(DeleteProvider(provider_id=provider.id))


class ServersPage(RecordsPage[Server]):
    TITLE = "MCP"

    def __init__(self, tab: "HealthTab") -> None:
        super().__init__(tab, RecordPane(ServerList(tab.desk.window.palette)))
        self.flows = {
            "add": self._edit,
            "open": self._edit,
            "import": lambda _: run_form(self.desk, ImportServers, self._import, "Import", fixed={"servers": None}),
            "test": lambda server: self.test(server.id),
            "log_in": lambda server: self.log_in(server.id),
            "log_out": lambda server: self.desk.call(LogOutOfServer(server_url=server.id)),
            "toggle": lambda server: self.desk.call(ToggleServer(server_id=server.id, enabled=not server.enabled)),
            "delete": self._delete,
        }

    async def load(self, found: Diagnosis) -> None:
        key = self.desk.keymap.name
        empty = f"No MCP servers. {key('health.add')} adds one, and {key('server.import')} imports a file."
        self.show((await self.desk.backend.call_if_up(ListServers())).items, empty)

    def hints(self) -> Sequence[Hint | None]:
        chosen = self.pane.rows.record
        is_in = bool(chosen and chosen.login == "logged_in")
        return self.offered(
            ("add", "health.add", "new"),
            ("open", "health.edit", "edit"),
            ("test", "server.test", "test"),
            ("log_out", "server.log_out", "log out") if is_in else ("log_in", "server.log_in", "log in"),
            ("toggle", "health.toggle", "off" if chosen and chosen.enabled else "on"),
            ("delete", "health.delete", "delete"),
            ("import", "server.import", "import"),
        )

    async def test(self, id: str) -> None:
        await self.while_busy(id, self.desk.call(ProbeServer(server_id=id)))

    async def log_in(self, id: str) -> None:
        """The test that asked for a login would otherwise still be the last word."""
        if (await self.while_busy(id, self.desk.call(LogInToServer(server_url=id)))).authenticated:
            await self.test(id)

    async def _edit(self, old: Server | None) -> None:
        async def save(request: AnyCommand) -> None:
            self.point_at((await self.desk.call(request)).after.id)

        await self.desk.dialogs.ask("The server's form is ready.", server_form(old, save))

    async def _import(self, request: ImportServers) -> None:
        self.desk.window.notify(f"The file has {plural(len((await self.desk.call(request)).items), 'server')}.")

    async def _delete(self, server: Server) -> None:
        if await self.desk.dialogs.confirm(f"Delete the MCP server {server.name}, with its secrets and its login?"):
            await self.desk.call(DeleteServer(server_id=server.id))
