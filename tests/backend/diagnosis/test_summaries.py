"""Providers, servers and teams are reported as they were last found."""

from foredeck.backend.commands import diagnose
from foredeck.backend.commands.base import build
from foredeck.backend.commands.table import COMMANDS
from foredeck.backend.library.store import Library
from foredeck.backend.model.base import now
from foredeck.backend.model.providers import Health
from foredeck.backend.model.servers import ServerTest, ServerTool
from foredeck.backend.providers.store import Providers
from foredeck.backend.servers.results import LastTests
from support.deck import eventually, puppet
from support.hints import suggested


async def do(backend, path, **fields):
    return await backend.call(build(COMMANDS[path], fields))


def outline(summary):
    hints = {hint.label: (hint.cause, suggested(hint).spec.path) for hint in summary.hints}
    return {part.name: hints.get(part.name, part.status) for part in summary.items}


async def test_providers(backend, deck):
    checks = {"well": {}, "down": {"healthy": False, "trouble": "unreachable"}, "thin": {"missing_models": ["m"]}}
    for name in (*checks, "new", "off"):
        fields = {"platform": "openai", "api_key": "summary-secret-1", "enabled": name != "off"}
        await do(backend, "config providers create", name=name, **fields)
    for name, found in checks.items():
        health = Health(**{"id": name, "healthy": True, "checked_at": now(), "latency_ms": 5} | found)
        Providers(deck.folders).record(Providers(deck.folders).get(name), health)

    summary = await backend.call(diagnose.SummarizeProviders())

    assert outline(summary) == {
        "well": "ok",
        "down": ("unreachable", "config providers health-check"),
        "thin": ("missing_models", "config providers update"),
        "new": "unchecked",
        "off": "off",
    }
    assert (summary.total, summary.enabled, summary.failing) == (5, 4, 2)
    assert "summary-secret" not in summary.model_dump_json()


async def test_servers(backend, deck):
    tests = {"well": {"tools": [ServerTool(id="t")]}, "empty": {}, "shut": {"connected": False, "needs_login": True}}
    for name in (*tests, "new"):
        await do(backend, "config mcp servers create", name=name, command=[name])
    for name, found in tests.items():
        test = ServerTest(**{"id": name, "connected": True, "tested_at": now(), "latency_ms": 5} | found)
        LastTests(deck.folders).record(Library(deck.folders).read().server(name), test)

    assert outline(await backend.call(diagnose.SummarizeServers())) == {
        "well": "ok",
        "empty": ("no_tools", "config mcp test-connection"),
        "shut": ("login", "config mcp oauth login"),
        "new": "unchecked",
    }


async def test_a_team_whose_member_waits_for_a_person(deck):
    deck.start_repository()
    async with deck.connect() as backend:
        for name in ("web", "spare"):
            await do(backend, "team create", name=name, member=[f"coder={puppet()}"])
        await do(backend, "task create", description="say hi ; edit a.txt x ; say")
        await do(backend, "team start", name="web")

        async def failing():
            return summary if (summary := await backend.call(diagnose.SummarizeTeams())).failing else None

        summary = await eventually(failing)
        assert outline(summary) == {"web": ("member_stuck", "diagnose conversations get"), "spare": "off"}
        assert [member.state for member in summary.items[0].members] == ["needs_you"]
