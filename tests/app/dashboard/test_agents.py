import asyncio
from pathlib import Path

import pytest
from textual import events

from foredeck.app.dashboard.window import Window
from foredeck.app.launcher.opening import Opening
from foredeck.backend.agents.store import Agents
from foredeck.backend.commands.providers import CreateProvider
from foredeck.backend.library.store import Library
from support import kit
from support.at_agents import fill_agents
from support.deck import eventually, puppet
from support.outfit import Housed, edit, reviewer, stand_in, start
from support.registry import serving
from support.tty import Tty

from .person import Person

ODD = "[b [/tmp/x] \x1b]52;c;aGk=\x07 日本語" + " long" * 200


@pytest.fixture
def registry(deck):
    with serving(deck) as served:
        yield served


@pytest.fixture
def at_tab(dashboard, registry):
    """With a registry on loopback, so that no slip could reach the real one."""
    return lambda **more: dashboard(**{"size": (120, 40), "via": "local"} | more)


def stored(deck, name="reviewer"):
    return Agents(deck.folders).get(name)


async def open_tab(me, awaited):
    me.window.post_message(events.Key("alt+a", "a"))  # As a terminal's key arrives.
    await me.see(awaited)


async def test_a_first_agent_is_made_equipped_and_started(deck, at_tab):
    stand_in(deck, "claude")
    for name in ("pdf", "sql", "style"):
        kit.skill(deck.home / ".claude/skills", name)
    async with at_tab() as me:
        await open_tab(me, "n  Add your first agent")
        await me.press("n")
        await me.pick("Usual one", "Bad Name")
        await me.see("✗ ")
        await me.fill("Name", "docs")
        await me.press("enter")
        await me.dialog("Instructions of docs")
        await me.type("Write well.\rBe short.")
        await me.press("escape")
        await me.see("not saved")
        await me.press("ctrl+s")
        await me.see(r"(?s)Instructions  i edits.*Be short.*instructions.system +✓ native")
        await me.press("s")
        await me.pick("Import into the library · 0 of 3", "sql sty ")
        await me.pick("Skills of docs · 0 of 2", "sty ")
        await me.see("(?s)Skills 1.*About style")
        await me.press("enter")
        await me.see("─ docs · claude")
    made = stored(deck, "docs")
    assert (made.instructions.system, [one.id for one in made.skills]) == ("Write well.\nBe short.", ["skill/style"])
    assert not me.composer.text


async def test_an_edit_leaves_alone_what_was_not_changed(deck, at_tab, registry):
    text = "# Mine\nruntimes: [{runtime: claude, default: true}, codex]\nskills: [gone, style]\n"
    reviewer(deck, "claude", name="other")
    kit.write(kit.agent_file(deck, "reviewer"), text)
    async with deck.connect("local") as backend:
        await backend.call(CreateProvider(name="near", platform="openai", base_url=registry.url, models=["small"]))
    async with at_tab() as me:
        await open_tab(me, "reviewer .*✗ faulty")
        await me.press("down", "e")
        await me.dialog("Edit reviewer")
        await me.press("tab", "space", "tab", "tab", "enter", "down", "enter", "ctrl+s")
        await me.see(r"(?s)runtimes +codex .*provider +near")
        assert [one.id for one in stored(deck).skills] == ["gone", "style"]
        await me.press("s")
        await me.pick(r"\[x\] gone +✗ Not in the library", " ")
        await me.back_at_the_frame()
        await me.see_no("faulty")
    assert kit.agent_file(deck, "reviewer").read_text().startswith("# Mine")
    assert [one.id for one in stored(deck).skills] == ["skill/style"]


async def test_instructions_changed_elsewhere_are_not_replaced_unasked(deck, at_tab):
    reviewer(deck, "claude")
    async with at_tab() as me:
        await open_tab(me, "Be brief")
        await me.press("i")
        await me.dialog("Instructions of reviewer")
        await me.type("Mine. ")
        Agents(deck.folders).edit(
            "reviewer",
            lambda agent: agent.model_copy(
                update={"instructions": agent.instructions.model_copy(update={"system": "Theirs."})}
            ),
        )
        await me.press("ctrl+s")
        await me.dialog("changed elsewhere")
        await me.press("n")
        await me.dialog("Mine. Review the code")
    assert stored(deck).instructions.system == "Theirs."


async def test_an_agent_is_cloned_renamed_made_the_default_and_deleted(deck, at_tab):
    reviewer(deck, "claude")
    kit.write(kit.agent_file(deck, "broken"), "skils: []")
    async with at_tab() as me:
        await open_tab(me, "there is no such key")
        await me.press("down", "c")
        await me.pick("Clone reviewer", "")
        await me.see("▌reviewer-copy")
        await me.press("r")
        await me.pick("Rename reviewer-copy", "critic")
        await me.see("▌critic")
        await me.press("full_stop")
        await me.pick("Start a session", "make it the default")
        await me.pick("In this project", "")
        await me.see("▌critic .*★ default")
        await me.press("space")
        await me.see("▌critic .*· off")
        await me.press("d")
        await me.dialog("Delete the agent critic")
        await me.press("y")
        await me.see("(?s)Agents 2.*▌reviewer")


@pytest.mark.parametrize(
    ("choice", "agent", "boundary"), [(0, "kind", "kind"), (1, "brief", "kind"), (2, "brief", "brief")]
)
async def test_drift_is_shown_and_settled(deck, at_tab, choice, agent, boundary):
    reviewer(deck, "claude")
    start(deck)
    edit(written := Housed(deck, "claude").instructions, "brief", "kind")
    async with at_tab() as me:
        await open_tab(me, r"(?s)! drift.*Drift on claude.*\+ +Be kind")
        await me.press("f")
        await me.dialog("changed in its claude boundary")
        await me.press(*["down"] * choice, "enter")
        await me.back_at_the_frame()
        await me.see_no("! drift")
    assert agent in stored(deck).instructions.system and boundary in written.read_text()


async def test_a_package_shows_its_commands_before_it_is_installed(deck, at_tab):
    reviewer(deck, "claude")
    async with at_tab() as me:
        await open_tab(me, "Be brief")
        await me.press("x")
        await me.pick("Export reviewer", "")
        await me.dialog("Wrote ")
        await me.press("escape", "p")
        await me.pick("Install a package", "reviewer.avm.zip")
        await me.pick(r"already an agent named reviewer\. ─", "both")
        await me.dialog("server words starts echo one")
        assert not Agents(deck.folders).exists("reviewer-1")
        await me.press("y")
        await me.dialog("Installed reviewer-1")
        await me.press("escape")
        await me.see("▌reviewer-1")


async def test_importing_all_leaves_what_differs_unless_it_is_ticked(deck, at_tab):
    reviewer(deck, "claude")
    before = Library(deck.folders).read().get("style").checksum
    for name in ("pdf", "sql", "style"):
        kit.skill(deck.home / ".claude/skills", name)
    async with at_tab() as me:
        await open_tab(me, "Be brief")
        await me.press("I")
        await me.dialog("style .*! differs")
        await me.press("ctrl+a")
        await me.send("style ")
        await me.see("Imported 2 ")
    shelf = Library(deck.folders).read()
    assert shelf.get("style").checksum == before and shelf.get("pdf") and shelf.get("sql")


async def test_only_the_registrys_list_asks_the_network(deck, at_tab, registry):
    registry.publish_binary("goose")
    registry.publish_binary("odd")
    registry.agents["odd"]["description"] = ODD
    async with at_tab(size=(80, 24)) as me:
        await open_tab(me, "No named agents")
        await me.press("2")
        await me.see("claude .*· missing")
        assert not registry.asked
        await me.press("3")
        await me.see(r"odd +\[b \[/tmp/x\] ␛\]52")
        await me.press("slash")
        await me.send("goo")
        await me.see("Registry 1/2")
        registry.flowing.clear()
        await me.press("enter")
        await me.dialog("goose-1.0.0")
        await me.press("y")
        await me.see("ctrl.c stop")
        registry.flowing.set()
        await me.see("goose .*✓ installed")
        registry.publish_binary("goose", "1.1.0")
        await me.press("R")
        await me.see("↑ update")
        await me.send("2/goose")
        await me.see("latest +1.1.0")
        await me.press("U")
        await me.dialog("goose-1.1.0")
        await me.press("y")
        await me.see("version +1.1.0")
        await me.press("d")
        await me.dialog("goose")
        await me.press("y")
        await me.see("Runtimes 0/5")


async def test_a_slash_command_opens_the_registry_and_a_dead_one_says_so(at_tab, registry):
    registry.is_down = True
    async with at_tab() as me:
        await me.send("/registry search gemini")
        await me.see(r"(?s)Registry 1/.*503.*built-in list")


async def test_the_new_session_form_offers_named_agents_with_no_runtime_installed(deck, at_tab):
    reviewer(deck, puppet(), name="local", has=())
    async with at_tab() as me:
        await me.press("ctrl+n")
        await me.dialog("Agent +local")
        await me.see("Workspace")
        await me.press("enter")
        await me.see("(?s)─ local · .*idle")


async def test_logging_in_goes_to_the_agents_runtime(deck, at_tab):
    stand_in(deck, "claude", script=f"exec {puppet('login')}")
    reviewer(deck, "claude", has=())
    async with at_tab() as me:
        await open_tab(me, "Be brief")
        await me.press("l")
        await me.pick("Log in to", "")
        await me.see("(?i)logged in")


def test_the_terminal_is_lent_to_the_editor_and_to_the_runtimes_own_interface(deck):
    stand_in(deck, "claude", script='cat "$CLAUDE_CONFIG_DIR/CLAUDE.md"; exit 3')
    reviewer(deck, "claude", has=())
    tty = Tty(deck, env={"EDITOR": "printf ' And kind.' >>"})
    tty.wait_for("ctrl.p commands")
    tty.type("\x1ba")
    tty.wait_for("Be brief")
    tty.type("i")
    tty.wait_for("Instructions of reviewer")
    tty.type("\x0f")
    tty.wait_for(r"(?s)i edits.*Be brief. And kind\.")
    tty.type("o")
    tty.wait_for(r"(?s)Never edit.*And kind.*Press Enter to go back")
    tty.type("\r")
    tty.wait_for("Named agents")


def test_a_file_that_cannot_be_read_is_mended_in_the_editor(deck):
    reviewer(deck, "claude", has=())
    Path(Agents(deck.folders).path("reviewer")).write_text("runtimes: [")
    tty = Tty(deck, env={"EDITOR": "printf 'codex]' >>"})
    tty.wait_for("ctrl.p commands")
    tty.type("\x1ba")
    tty.wait_for("e opens its file")
    tty.type("e")
    tty.wait_for("reviewer +codex")


@pytest.mark.parametrize(("size", "theme"), [((80, 24), "dark"), ((140, 28), "light")], ids=["80x24", "140x28"])
def test_how_it_looks(deck, snap_compare, size, theme):
    async def fill():
        async with deck.connect("local") as backend:
            await fill_agents(deck, backend)

    async def play(pilot):
        me = Person(pilot)
        await eventually(lambda: me.frame.is_served)
        await open_tab(me, "Drift on claude")
        await eventually(lambda: me.window.query_one("AgentsTab").feed.detail)
        await me.see("settle drift")
        await me.settle()

    deck.settings(theme=theme)
    asyncio.run(fill())
    assert snap_compare(Window(Opening(deck.folders, via="local"), deck.caller), terminal_size=size, run_before=play)
