import asyncio

import pytest

from foredeck.app.dashboard import desk
from foredeck.app.dashboard.window import Window
from foredeck.app.launcher.opening import Opening
from foredeck.backend.caller import Caller
from foredeck.widgets.drawing import wording
from support.at_board import fill_board
from support.deck import eventually

from .health_scene import HealthScene
from .person import Person
from .scene import NOW, Scene

SMALL, LARGE = (80, 24), (160, 48)


@pytest.fixture
def looks_the_same(deck, snap_compare, monkeypatch):
    """Each step is a key, or after `?` a pattern to wait for, or after `>` text to type."""

    def compare(steps, *, session="fix-login", size=SMALL, theme="dark", backend=Scene, **scene):
        async def play(pilot):
            me = Person(pilot)
            await eventually(lambda: me.frame.is_served)
            await me.see(f"─ {session} ·" if session else "No coding agent")
            await me.settle()
            for step in steps:
                act = {"?": me.see, ">": me.type}.get(step[0])
                await (act(step[1:]) if act else me.press(step))
            await me.settle()

        deck.settings(theme=theme)
        monkeypatch.setattr(desk, "_FRAME_SECONDS", 0)
        monkeypatch.setattr(wording, "now", lambda: NOW)
        monkeypatch.setattr(Opening, "connect", lambda opening, caller: backend(opening.folders, caller, **scene))
        window = Window(Opening(deck.folders, session=session), Caller("/src/new", deck.env))
        return snap_compare(window, terminal_size=size, run_before=play)

    return compare


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
@pytest.mark.parametrize("tab", ["sessions", "inbox"])
def test_main_screen(looks_the_same, tab, size, theme):
    assert looks_the_same(["f3", "?─ Inbox"] if tab == "inbox" else [], size=size, theme=theme)


@pytest.mark.parametrize(("size", "theme"), [(SMALL, "dark"), (LARGE, "light")], ids=["80x24", "160x48"])
def test_changes(looks_the_same, size, theme):
    steps = ["f4", "?hunk 1", "n", "j", "c", "?Comment on", ">Compare in constant time.\r", "?1 comment to send"]
    assert looks_the_same(steps, size=size, theme=theme)


@pytest.mark.parametrize(("size", "theme"), [(SMALL, "dark"), (LARGE, "light")], ids=["80x24", "160x48"])
def test_board(deck, looks_the_same, size, theme):
    deck.env["VAULT_PATH"] = str(deck.root / "board")
    asyncio.run(fill_board(deck.caller, deck.folders, NOW, working="api-docs", waiting="fix-login"))
    steps = ["f12", "?Pending 4", *["right", "?signed"] * (size == LARGE)]
    assert looks_the_same(steps, size=size, theme=theme)


VIEWS = {
    "no_changes": (["f4", "?No changes"], {"session": "api-docs"}),
    "not_covered": (["f4", "?hunk 1", "j", "j", "?demo.mp4"], {}),
    "crowded": ([">" + "line\n" * 12 + "@au", "?test_auth"], {}),
    "session_list": (["ctrl+l", "/", ">site", "?Sessions 3/7"], {}),
    "side_by_side": (["alt+down", "?─ release", "f7", "?fix-login ·(?s:.*)Find the cause"], {"size": (200, 60)}),
    "queue": ([">A second thought,\nover two lines"], {"session": "api-docs"}),
    "slash_menu": ([">/mod", "?/model"], {"session": "api-docs"}),
    "file_menu": ([">Look at @au", "?test_auth"], {"session": "api-docs"}),
    "crashed_with_error": (["ctrl+r", "?This scene"], {"session": "migrate"}),
    "daemon_stopped": (["?has been stopped"], {"session": "api-docs", "lost": True}),
    "filled_by_a_proposal": (["ctrl+g", "f9", "?restore"], {}),
    "terminal_theme": (["ctrl+g"], {"theme": "terminal", "size": (110, 30)}),
    "first_run": ([], {"session": None, "first_run": True, "size": (110, 30)}),
    "first_agent": (["ctrl+n", "?Play the demo"], {"session": None, "first_run": True}),
    "empty_inbox": (["f3", "?Nothing waits"], {"session": None, "first_run": True}),
    "new_session": (["ctrl+n", "?New session"], {}),
    "palette": (["ctrl+p", "?Commands", ">sess", "?session create"], {}),
    "command_form": (["ctrl+p", "?Commands", ">proposal reject", "enter", "?Reason"], {}),
    "command_result": ([">/runtime list\r", "?RUNTIME"], {}),
    "files": (["f5", "?▸ src", "down", "right", "?auth.py", "down", "?decode"], {"size": (110, 30)}),
    "file_finder": (["f5", "?▸ src", "/", ">auth", "?test_auth"], {}),
    "file_viewer": (["f5", "?▸ src", "end", "enter", "?decode", "/", "?Find in", ">token\r", "?n next"], {}),
    "search": (["f10", "?Search all", ">token", "?grep"], {}),
    "help": (["f1", "?Anywhere"], {}),
    "settings": (["ctrl+p", "?Commands", ">settings", "enter", "?default_agent"], {}),
    "model": ([">/model \r", "?Opus"], {}),
    "options": (["ctrl+l", "o", "?Fast mode"], {}),
    "policy": (["ctrl+l", "a", "?Spending cap"], {}),
    "rename": (["ctrl+l", "r", "?Rename the session"], {}),
    "delete": (["ctrl+l", "d", "?its transcript"], {}),
    "import": (["ctrl+l", "i", "?Import from", "enter", "?Speed up"], {}),
    "login": (["ctrl+r", "?In a browser"], {"session": "upgrade"}),
    "reject": (["ctrl+g", "N", "?tell the agent"], {}),
    "edit": (["ctrl+g", "e", "?Your version"], {}),
    "rule": (["ctrl+g", "r", "?Save as a rule"], {}),
    "question": (["ctrl+g", "enter", "?release asks"], {"session": "release"}),
}


@pytest.mark.parametrize("name", VIEWS)
def test_view(looks_the_same, name):
    steps, setting = VIEWS[name]
    assert looks_the_same(steps, **setting)


@pytest.mark.parametrize(
    ("steps", "size"), [(["?Silent"], SMALL), (["?Silent", "6", "?reviewer"], (110, 30))], ids=["overview", "costs"]
)
def test_health(looks_the_same, steps, size):
    assert looks_the_same(["alt+h", *steps], size=size, backend=HealthScene)
