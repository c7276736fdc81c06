"""The lists of providers and of MCP servers."""

from rich.text import Text
from textual.binding import Binding

from ...backend.model.providers import Provider
from ...backend.model.servers import Server
from ..drawing.connections import provider_badge, provider_facts, server_badge, server_facts, whereabouts
from ..drawing.wording import age
from ..records import EditableList, Summary


class ProviderList(EditableList[Provider]):
    TITLE = "Providers"
    BINDINGS = [
        Binding("t", "want('test')", "Test a provider", id="provider.test"),
        Binding("m", "want('models')", "List its models, and choose one", id="provider.models"),
    ]

    def offers(self, action: str, record: Provider) -> bool:
        """An entry that could not be read has no platform, and is mended in its file."""
        return bool(record.platform) or action == "delete"

    def summary(self, record: Provider) -> Summary:
        checked = f"{age(record.health.checked_at)} ago" if record.health else ""
        return Summary(record.name, provider_badge(record), record.base_url, checked)

    def details(self, record: Provider, width: int) -> Text:
        return provider_facts(record)


class ServerList(EditableList[Server]):
    TITLE = "MCP servers"
    BINDINGS = [
        Binding("t", "want('test')", "Test a server, and list its tools", id="server.test"),
        Binding("l", "want('log_in')", "Log in", id="server.log_in"),
        Binding("o", "want('log_out')", "Log out", id="server.log_out"),
        Binding("i", "want('import')", "Import servers", id="server.import"),
    ]

    def offers(self, action: str, record: Server) -> bool:
        return bool({"log_in": record.transport.url, "log_out": record.login}.get(action, True))

    def summary(self, record: Server) -> Summary:
        tested = f"{age(record.last_test.tested_at)} ago" if record.last_test else ""
        return Summary(record.name, server_badge(record), whereabouts(record), tested)

    def details(self, record: Server, width: int) -> Text:
        return server_facts(record, width)
