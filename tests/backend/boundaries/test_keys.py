import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.boundaries.keys import set_keys
from foredeck.backend.errors import ForedeckError
from foredeck.backend.runtimes.settings_files import parse

JSON = """\
// mine
{
  "hooks": {"a": ["}", "//"]}, /* kept */
  "servers": {
    "own": {"command": "x"}, // why
  },
}
"""
TOML = '# mine\nmodel = "m"  # why\n\n[servers.own]\ncommand = "x"\n'
ENTRY = {"command": "y", "env": {"A": "1"}}


@pytest.mark.parametrize(("name", "text"), [("s.json", JSON), ("s.toml", TOML)])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_only_our_key_changes(tmp_path, name, text, saved):
    (path := tmp_path / name).write_bytes(before := saved(text).encode())
    own = parse(name, text)

    set_keys(str(path), {("servers", "ours"): ENTRY})
    after, inode = path.read_bytes(), path.stat().st_ino
    assert parse(name, after.decode()) == {**own, "servers": {**own["servers"], "ours": ENTRY}}
    assert all(line in after.splitlines(keepends=True) for line in before.splitlines(keepends=True))
    assert after.count(b"\r\n") in (0, after.count(b"\n"))

    set_keys(str(path), {("servers", "ours"): ENTRY})
    assert path.stat().st_ino == inode
    set_keys(str(path), {("servers", "ours"): None})
    assert path.read_bytes().rstrip() == before.rstrip()


NAMES = st.sampled_from(["a", "b", 'c"}', "é"])
VALUES = st.sampled_from([1, "x,", "//", True, -1.5e30, [], {}, [{"a": "]"}, [1]], {"a": {"b": []}}])


@given(st.dictionaries(NAMES, VALUES), st.dictionaries(NAMES, VALUES | st.none()), st.sampled_from([None, 1]))
def test_any_change_to_any_json_leaves_strict_json(tmp_path_factory, held, changes, indent):
    (path := tmp_path_factory.getbasetemp() / "any.json").write_text(json.dumps({"s": held, "z": 0}, indent=indent))
    set_keys(str(path), {("s", name): value for name, value in changes.items()})
    wanted = {name: value for name, value in (held | changes).items() if value is not None}
    assert json.loads(path.read_text()) == {"s": wanted, "z": 0}


@pytest.mark.parametrize(("name", "text"), [("s.json", '{"servers": '), ("s.json", "[]"), ("s.toml", "servers = 1")])
def test_a_file_that_cannot_be_edited_is_named_and_left_alone(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(ForedeckError, match=name):
        set_keys(str(path), {("servers", "ours"): ENTRY})
    assert path.read_text() == text
