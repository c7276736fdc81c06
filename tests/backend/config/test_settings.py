import json
import stat
from pathlib import Path

import pytest

from foredeck.backend.commands.settings import ListSettings, SetSetting, UnsetSetting
from foredeck.backend.config.settings import SettingsFile
from foredeck.backend.errors import Code
from foredeck.backend.model.settings import Settings
from support.driver import failure


@pytest.fixture
def call(deck):
    return deck.connect("daemon").call


@pytest.fixture
def file(deck):
    Path(deck.folders.config).mkdir(parents=True)
    return Path(deck.folders.config, "settings.toml")


@pytest.mark.parametrize(
    "written",
    [
        b'approve = "edits"\nspending_cap = 2.5\n',
        b'approve = "edits"\r\nspending_cap = 2.5',
        b'\xef\xbb\xbfapprove = "edits"\nspending_cap = 2.5\n',
        b"# mine\n\n  approve='edits' # why\n\tspending_cap = '2.5'\n\n",
        b'Format = "1"\nAPPROVE = "Edits"\nSpending-Cap = 2.5\n',
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(deck, file, written):
    file.write_bytes(written)
    assert SettingsFile(deck.folders).read() == Settings(approve="edits", spending_cap=2.5)


@pytest.mark.parametrize(
    ("written", "says"),
    [
        (b"aprove = 'all'", "aprove: there is no such key"),
        (b"approve = 'some'", "approve: Input should be"),
        (b"approve = 'none'\nApprove = 'all'", "approve is set twice"),
        (b"\napprove = all", "line 2"),
        (b"format = 'toml'", "format is the version"),
        (b"stalled_seconds = inf", "stalled_seconds"),
        ("theme = 'dark'".encode("utf-16"), "not UTF-8"),
    ],
)
async def test_a_mistake_is_named_and_the_file_is_left_alone(call, file, written, says):
    file.write_bytes(written)
    for command in (ListSettings(), SetSetting(key="theme", value="light")):
        error = await failure(call(command))
        assert error.code == Code.CONFIG_INVALID and str(file) in error.message and says in error.message
    assert file.read_bytes() == written


async def test_a_newer_format_is_refused_untouched(call, file):
    file.write_text("format = 2\n")
    assert (await failure(call(SetSetting(key="theme", value="light")))).code == Code.STORE_TOO_NEW
    assert file.read_text() == "format = 2\n"


async def test_a_change_keeps_comments_spelling_and_line_endings(call, file):
    file.write_bytes(b'# mine\r\nDefault-Agent = "codex" # at work\r\nnotify = "none"\r\n')
    await call(SetSetting(key="default_agent", value="claude"))
    await call(SetSetting(key="Approve", value="EDITS"))
    assert (await call(UnsetSetting(key="notify"))).value == "bell"
    assert file.read_bytes() == b'# mine\r\nDefault-Agent = "claude" # at work\r\napprove = "edits"\r\n'


async def test_a_wrong_value_can_be_mended_by_setting_it(call, file):
    file.write_text("approve = 'some'\n")
    assert (await call(SetSetting(key="approve", value="none"))).value == "none"


async def test_a_new_file_is_private_and_versioned_and_no_change_makes_none(call, file):
    await call(UnsetSetting(key="theme"))
    assert not file.exists()
    command = "notify-send \"$TITLE\" '\x1b\\' \n"
    assert (await call(SetSetting(key="notify_command", value=command))).value == command
    assert file.read_text().startswith("format = 1\n") and stat.S_IMODE(file.stat().st_mode) == 0o600


async def test_a_link_into_dotfiles_stays_a_link(call, deck, file):
    (real := deck.home / "mine.toml").write_text("")
    file.symlink_to(real)
    await call(SetSetting(key="theme", value="light"))
    assert file.is_symlink() and "light" in real.read_text()


@pytest.mark.parametrize(
    ("key", "value", "says"),
    [
        ("them", "x", "Did you mean theme?"),
        ("spending_cap", "-1", "greater than"),
        ("cancel_seconds", "soon", "number"),
    ],
)
async def test_a_bad_setting_is_not_saved(call, file, key, value, says):
    error = await failure(call(SetSetting(key=key, value=value)))
    assert error.code == Code.VALIDATION and says in error.message and not file.exists()


def test_changes_made_at_once_are_all_kept(deck):
    values = {"theme": "light", "notify": "none", "approve": "none"}
    assert [process.wait() for process in [deck.spawn("settings", "set", *pair) for pair in values.items()]] == [0] * 3
    assert SettingsFile(deck.folders).read() == Settings(**values)


def test_work_under_way_keeps_the_last_good_settings(deck):
    deck.settings(cancel_seconds=9)
    assert (settings := SettingsFile(deck.folders)).current().cancel_seconds == 9
    deck.settings(cancel_seconds="slip")
    assert settings.current().cancel_seconds == 9


def test_the_manual_has_each_setting_with_its_default():
    manual = (Path(__file__).parents[3] / "docs/settings.md").read_text()
    for key, field in Settings.model_fields.items():
        assert f"| `{key}` | `{json.dumps(field.default)}` |" in manual
