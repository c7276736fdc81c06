import re
from pathlib import Path

import pytest

from foredeck.app.dashboard.keymap import Keymap, sections
from foredeck.backend.errors import ForedeckError
from foredeck.widgets.bars import key_name
from support.deck import eventually

DOC = Path(__file__).parents[3] / "docs" / "dashboard.md"


def keymap(folder, text):
    (folder / "keys.toml").write_bytes(text.encode())
    return Keymap(str(folder)).file.read()


def key_tables():
    lines, usual = [], Keymap("")
    usual.learn_all()
    for place, bindings in sections().items():
        lines += ["", f"### {place}", "", "| Keys | Does | Name in `keys.toml` |", "|---|---|---|"]
        for binding in bindings:
            keys = ", ".join(f"`{key_name(key)}`" for key in usual.keys(binding.id)) or "the palette"
            lines.append(f"| {keys} | {binding.description} | `{binding.id}` |")
    return "\n".join(lines) + "\n\n"


def test_the_documented_keys_are_the_bindings(request):
    """`--snapshot-update` writes the tables."""
    wanted = re.sub(r"(?s)(<!-- keys -->\n).*(<!-- /keys -->)", lambda m: m[1] + key_tables() + m[2], DOC.read_text())
    if request.config.getoption("update_snapshots"):
        DOC.write_text(wanted)
    assert key_tables() in DOC.read_text()


def test_the_documented_keymap_is_valid(tmp_path):
    assert keymap(tmp_path, re.search(r"(?s)```toml\n(# keys.toml.*?)```", DOC.read_text())[1])


def test_keys_are_read_as_people_write_them(tmp_path):
    text = '\ufeff# Mine\r\nNext-Waiting = "Control + Y"\r\nback = ["Esc", "?"]\r\n'
    text += 'help = []\r\n[Proposal]\r\nallow = "A"\r\n'
    assert keymap(tmp_path, text) == {
        "next_waiting": "ctrl+y",
        "back": "escape,question_mark",
        "help": "unbound_help",
        "proposal.allow": "A",
    }


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('nex_waiting = "f12"', "there is no action nex_waiting. Did you mean next_waiting?"),
        ('help = "hyper+banana"', "help: hyper+banana is not a key"),
        ("help = 3", "help takes a key such as"),
        ('help = "ctrl+g"', "ctrl+g is the key of both next_waiting and help"),
        ("help = ", "Invalid value"),
    ],
)
def test_a_slip_in_the_keymap_is_named(tmp_path, text, reason):
    with pytest.raises(ForedeckError, match=re.escape(reason)):
        keymap(tmp_path, text)


async def test_keys_and_themes_follow_their_files_and_the_settings_screen(deck, dashboard):
    deck.settings(theme="no-such")
    config = Path(deck.folders.config)
    (config / "keys.toml").write_text('settings = "f12"\nhelp = "f11"\n')
    async with dashboard() as me:
        await me.see("(?s)There is no theme no-such.*f11 help")
        await me.press("f1", "f11")
        await me.dialog("f12 +Settings|f11 +Help")
        await me.press("escape", "f12")
        await me.pick("Settings", "theme")
        await me.pick("─ theme", "light")
        await eventually(lambda: not me.window.current_theme.dark and me.composer.menu.palette.name == "light")

        await me.pick("Settings", "max_running")
        await me.dialog("wait their turn")
        await me.press("ctrl+u", "3", "enter")
        await me.dialog("max_running_agents +3")
        assert "max_running_agents = 3" in (config / "settings.toml").read_text()
