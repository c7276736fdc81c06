import stat
from pathlib import Path

import pytest

from foredeck.app.repl import history
from foredeck.app.repl.history import StoredHistory
from foredeck.backend.folders import Folders


@pytest.fixture
def stored(tmp_path):
    return lambda: StoredHistory(Folders.find({"FOREDECK_HOME": str(tmp_path)}))


def test_two_repls_share_an_owner_only_file_that_leaves_out_secrets(stored):
    one, other = stored(), stored()
    one.store_string("first\n日本語")
    other.store_string(" secret")
    other.is_secret = lambda line: "token" in line
    other.store_string("/x --token abc")
    other.store_string("second")
    one.store_string("third")
    assert list(stored().load_history_strings()) == ["third", "second", "first\n日本語"]
    assert stat.S_IMODE(Path(one.path).stat().st_mode) == 0o600


def test_it_keeps_only_the_latest(stored, monkeypatch):
    monkeypatch.setattr(history, "KEPT", 3)
    for number in range(20):
        stored().store_string(str(number))
    assert list(stored().load_history_strings()) == ["19", "18", "17"]
    assert len(Path(stored().path).read_text().splitlines()) <= 7


def test_a_line_cut_short_costs_only_itself(stored):
    stored().store_string("whole")
    with open(stored().path, "a") as file:
        file.write('"cut sho')
    stored().store_string("next")
    assert list(stored().load_history_strings()) == ["next", "whole"]


def test_a_newer_format_is_left_untouched(stored):
    stored().store_string("x")
    (path := Path(stored().path)).write_text(newer := '{"format": 2}\n"entry"\n')
    opened = stored()
    assert list(opened.load_history_strings()) == []
    opened.store_string("more")
    assert path.read_text() == newer and "format" in opened.problem
