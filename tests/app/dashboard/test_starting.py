import subprocess
import sys

from foredeck.backend.commands.sessions import ListSessions
from foredeck.backend.commands.terminals import CreateTerminal
from support.deck import eventually, puppet


def install(deck, name):
    (program := deck.bin / name).write_text(f"#!/bin/sh\nexec {puppet()}\n")
    program.chmod(0o700)


async def test_nothing_is_downloaded_before_a_yes(deck, dashboard):
    install(deck, "npx")
    deck.settings(default_agent="claude")
    async with dashboard() as me:
        await me.send("say hello")
        await me.dialog("Download")
        await me.press("n")
        await eventually(lambda: me.composer.text == "say hello")
        assert deck.received() == []
        await me.press("enter")
        await me.dialog("Download")
        await me.press("y")
        await me.see("completed")


async def test_of_two_installed_agents_the_person_chooses(deck, dashboard, elsewhere):
    install(deck, "gemini")
    install(deck, "qwen")
    async with dashboard() as me:
        await me.send("say hello")
        await me.pick("Which agent", "qwen")
        await me.see("say hello")
    assert [session.agent for session in (await elsewhere.call(ListSessions())).items] == ["qwen"]


async def test_a_session_is_exported_and_handed_off(deck, dashboard, elsewhere):
    await elsewhere.start("first", "say The cause is the clock")
    async with dashboard() as me:
        await me.see("completed")
        await me.press("ctrl+l", "e")
        await me.pick("first.md", "")
        await me.see("Exported to")
        assert "The cause is the clock" in (deck.workspace / "first.md").read_text()
        await me.press("h")
        await me.dialog("Hand off first")
        await me.fill("Agent", puppet())
        await me.fill("Name", "second")
        await me.press("ctrl+s")
        await me.see("─ second ·")
        await me.reach("Composer")
    assert (await elsewhere.session("second")).handed_from == (await elsewhere.session("first")).id


async def test_quitting_names_the_terminals_that_go_on(dashboard, elsewhere):
    await elsewhere.call(CreateTerminal(command=["cat"], name="web"))
    async with dashboard() as me:
        await me.press("ctrl+q")
        await eventually(lambda: "Still running: 1 terminal (web)" in me.window.farewell)


def test_no_tab_is_imported_at_the_start():
    code = "import sys, foredeck.app.dashboard.assembly as a, foredeck.app.dashboard.keymap as k; k.Keymap(''); "
    loaded = subprocess.check_output([sys.executable, "-c", code + "print(*sys.modules)"], text=True).split()
    assert not {f"foredeck.app.dashboard.{name}" for name in ("changes", "files", "terminals", "search")} & {*loaded}
