import pytest

from foredeck.backend.commands.providers import CreateProvider, ListProviders
from foredeck.backend.commands.servers import CreateServer, ListServers
from foredeck.backend.library.store import Library
from foredeck.backend.model.base import now
from foredeck.backend.model.servers import Server, ServerTest, ServerTool, ShownTransport
from foredeck.backend.providers.store import Providers
from foredeck.widgets.health.connections import ProviderList, ServerList
from foredeck.widgets.health.forms import provider_form, server_form
from foredeck.widgets.records import RecordPane
from support.deck import eventually

from ..dialogs.driver import opened, result
from ..host import Host
from ..samples import DARK, HOSTILE, HOSTILE_SHOWN

TESTED = ServerTest(id="a", connected=True, tested_at=now(), latency_ms=5, tools=[ServerTool(id=HOSTILE)])
LOCAL = Server(id="a", name="db", enabled=True, transport=ShownTransport(type="stdio", command="db"), last_test=TESTED)
REMOTE = Server(id="b", name="docs", enabled=False, transport=ShownTransport(type="http", url="https://a.example"))


class Tab(Host):
    on_action_wanted = Host.hear


@pytest.fixture
async def backend(deck):
    async with deck.connect("local") as backend:
        yield backend


def fill(app, **texts):
    for control in app.screen.query("Typed"):
        if control.field.id in texts:
            control.query_one("LineEditor").text = texts[control.field.id]


async def test_the_keys_ask_for_what_the_server_under_the_cursor_allows():
    app = Tab(pane := RecordPane(ServerList(DARK)))
    async with app.run_test(size=(120, 24)) as pilot:
        pane.rows.focus()
        await pilot.press("t", "i")
        pane.show([LOCAL, REMOTE])
        await pilot.press("l", "t")
        assert "✓ db" in app.text and "1 tool" in app.text and HOSTILE_SHOWN in app.text
        await pilot.press("down", "l", "o", "space")
        assert "https://a.example" in app.lines[3] + app.lines[4] and HOSTILE_SHOWN not in app.text
        pane.show([LOCAL], busy={"a"})
        await pilot.press("enter")
        assert "working" in app.text
    wanted = [("import", None), ("test", LOCAL), ("log_in", REMOTE), ("toggle", REMOTE), ("open", LOCAL)]
    assert [(heard.action, heard.record) for heard in app.heard] == wanted


async def test_a_provider_is_added_with_its_key_masked_and_then_listed(backend, deck):
    async with opened(provider_form(None, backend.call)) as (app, pilot):
        fill(app, name="anthropic", api_key="sk-form-marker")
        await pilot.pause()
        assert "marker" not in app.text and "•" * 14 in app.text
        await pilot.press("enter")
        await result(app)
    assert Providers(deck.folders).endpoint("anthropic", {}).key == "sk-form-marker"
    app = Tab(pane := RecordPane(ProviderList(DARK)))
    async with app.run_test() as pilot:
        pane.show((await backend.call(ListProviders())).items)
        pane.rows.focus()
        await pilot.press("m")
        assert "untested" in app.text and (app.heard[0].action, app.heard[0].record.id) == ("models", "anthropic")


async def test_the_form_asks_for_the_key_again_when_the_base_url_changes(backend):
    old = (await backend.call(CreateProvider(name="openai", api_key_env="WORK_KEY"))).after
    async with opened(provider_form(old, backend.call)) as (app, pilot):
        fill(app, base_url="https://other.example/v1")
        await pilot.press("enter")
        await eventually(lambda: "Its key is for" in app.text)
        fill(app, api_key="sk-other")
        await pilot.press("enter")
        await result(app)
    (new,) = (await backend.call(ListProviders())).items
    assert (new.base_url, new.key_source) == ("https://other.example/v1", "stored")


async def test_editing_a_server_keeps_the_secrets_that_are_left_empty(backend, deck):
    command = ["db", "two words", "--token", "marker"]
    await backend.call(CreateServer(name="db", command=command, env={"A": "marker", "B": "marker"}))
    (old,) = (await backend.call(ListServers())).items
    async with opened(server_form(old, backend.call)) as (app, pilot):
        assert "db 'two words' --token ***" in app.text
        fill(app, new_name="C", new_value="3", **{"=B": "2"})
        await pilot.press("enter")
        await result(app)
    stored = Library(deck.folders).read().server("db")
    assert (stored.args, stored.env) == (command[1:], {"A": "marker", "B": "2", "C": "3"})
