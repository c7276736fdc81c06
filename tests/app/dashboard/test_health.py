import asyncio
from pathlib import Path

import httpx
import pytest

from foredeck.app.dashboard.health import tab as health
from foredeck.backend.commands.cron import CreateJob, ListJobs
from foredeck.backend.commands.providers import ListProviders
from foredeck.backend.commands.servers import CreateServer, ListServers, ProbeServer
from foredeck.backend.providers.store import Providers
from support.deck import eventually, puppet
from support.provider_api import KEY, ProviderApi

HOSTILE = "[b [/tmp/x] 日本語"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(health, "REFRESH_SECONDS", 0.3)


async def test_stuck_sessions_turn_up_by_themselves_and_a_key_mends_each(dashboard, elsewhere):
    async with dashboard(size=(80, 24)) as me:
        await me.send("/health ")
        await me.see("Nothing is stuck or failing")
        await elsewhere.start("broken", "cost 2 ; crash")
        await me.see("(?s)Overview !1.*✗ session broken.*m: restart it")
        await me.press("m")
        await me.see("Nothing is stuck or failing")
        await me.press("6")
        await me.see(r"(?s)\$2.00 ▇{50}.*▇▇▇ .* \$2.00 +\$2.00")
        await me.press("5", "e")
        await me.see("(?s)Errors and warnings.*crashed")
        await me.type("/no such line")
        await me.see("Nothing of the kind")
        await me.press("escape", "1")
        await elsewhere.start("asking", f"edit a.txt {HOSTILE}")
        await me.see("for proposal 1")
        await me.press("m")
        await me.reach("ProposalCard")


async def test_it_asks_nothing_while_hidden_and_leaves_a_stopped_daemon_stopped(dashboard, deck, monkeypatch):
    async with dashboard() as me:
        await me.press("alt+h")
        await me.see("Nothing is stuck")
        tab, asked = me.frame.query_one("HealthTab"), []
        call = tab.desk.backend.call_if_up
        monkeypatch.setattr(tab.desk.backend, "call_if_up", lambda command: asked.append(command) or call(command))
        await eventually(lambda: asked)
        await me.press("f2")
        await me.settle()
        asked.clear()
        tab.reload()
        await me.settle()
        assert asked == []
        await me.press("alt+h")
        await asyncio.to_thread(deck.cli, "daemon", "stop", "--force")
        await me.see("has been stopped")
        tab.reload()
        await me.settle()
        assert deck.daemon_pid is None


async def test_a_provider_is_added_tested_given_a_model_switched_off_and_deleted(dashboard, elsewhere):
    async def stored():
        return [(p.models, p.enabled) for p in (await elsewhere.call(ListProviders())).items]

    with ProviderApi() as api:
        async with dashboard() as me:
            await me.press("alt+h")
            await me.see("Nothing is stuck")
            await me.press("2", "a")
            await me.dialog("Add a provider")
            await me.type(HOSTILE)
            await me.fill("Base URL", api.url)
            await me.fill("Key", KEY)
            assert KEY not in me.text()
            await me.press("enter")
            await me.see(r"○ \[b \[/tmp/x\] 日本語 +untested")
            await me.press("t")
            await me.see("It listed 3 models")
            await me.press("m")
            await me.pick("3 models", "beta")
            await me.see("models +beta")
            await me.press("space")
            await me.see("· off")
            assert await stored() == [(["beta"], False)]
            await me.press("d")
            await me.dialog("and its key")
            await me.press("y")
            await me.see("No providers")


async def test_a_server_that_needs_a_login_is_mended_from_the_overview(dashboard, elsewhere):
    from support.mcp_server import Authority, Served

    with Served(authority=Authority()) as served:
        await elsewhere.call(CreateServer(name="sums", url=served.url))
        await elsewhere.call(ProbeServer(server_id="sums"))
        async with dashboard(size=(120, 50)) as me:
            await me.press("alt+h")
            await me.see("(?s)MCP !1.*m: log in")
            await me.press("m")
            await me.dialog("Open this page")
            async with httpx.AsyncClient(follow_redirects=True, trust_env=False, verify=False) as browser:
                await browser.get(me.window.screen._question.split("\n")[1])
            await me.press("y")
            await me.see("Nothing is stuck")
            await me.press("3")
            await me.see("(?s)logged in.*add +Add two numbers")
            await me.press("o")
            await me.see_no("logged in")
            await me.press("d")
            await me.dialog("Delete the MCP server")
            await me.press("y")
            await me.see("No MCP servers")
    assert (await elsewhere.call(ListServers())).items == []


async def test_a_schedule_is_previewed_added_run_and_its_session_opened(dashboard, elsewhere):
    await elsewhere.start("main")
    async with dashboard(size=(80, 24)) as me:
        await me.send("/schedule list ")
        await me.see("No schedules")
        await me.press("a")
        await me.dialog("Add a schedule")
        await me.type(HOSTILE)
        await me.fill("When", "0 9 31 2")
        await me.see(r"\? ")
        await me.fill("When", "0 9 1 1 *")
        await me.see(r"(?s)(-01-01 09:00.*){3}")
        await me.fill("Prompt", "say Scheduled words")
        await me.press("enter")
        await me.see(r"\[/tmp/x\] 日本語 +not run yet")
        await me.press("r")
        await me.see(r"ok \d+s ago")
        await me.press("space")
        await me.see("paused")
        await me.press("h")
        await me.see("(?s)History 1.*Asked for")
        await me.press("enter")
        await me.see("(?m)^│ ?Scheduled words")


async def test_editing_a_schedule_changes_only_what_was_changed(dashboard, elsewhere):
    asked = CreateJob(name="ci", schedule="every 90m", message="one\ntwo", agent=puppet(), timeout=60, approve="edits")
    before = (await elsewhere.call(asked)).after
    async with dashboard() as me:
        await me.send("/schedule list ")
        await me.see("not run yet")
        await me.pilot.double_click("JobList", offset=(6, 1))
        await me.dialog("every 90m")
        await me.fill("Name", "nightly")
        await me.press("enter")
        await me.see("○ nightly")
    assert (await elsewhere.call(ListJobs())).items == [before.model_copy(update={"name": "nightly"})]


async def test_a_secret_of_a_slash_command_is_asked_for_unseen_and_never_saved(dashboard, deck):
    async with dashboard() as me:
        await me.send("/config providers create openai --api-key - ")
        await me.dialog("--api-key")
        await me.type("sk-asked-marker")
        await me.see("•{15}")
        await me.press("enter")
        await me.dialog("stored")
        await me.press("escape")
        await me.back_at_the_frame()
        await me.send("/config providers create gemini --api-key sk-typed-marker")
        await me.dialog("stored")
        await me.press("escape")
        await me.back_at_the_frame()
        await me.type("/config providers update gemini --api-key sk-draft-marker")
    assert Providers(deck.folders).endpoint("openai", {}).key == "sk-asked-marker"
    saved = Path(deck.folders.state, "composer.json").read_text()
    assert "--api-key -" in saved and "marker" not in saved
