import json
import re
import tomllib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from foredeck.app.headless import formats
from support.deck import puppet

UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def load_yaml(text, version="1.2"):
    return YAML(typ="safe", pure=True).load(f"%YAML {version}\n---\n{text}")


@given(st.text() | st.text("no:# -'\"\n\t\x1b\x9b\u202e\\0e1"))
@example("no")
@example("12:30")
@example("012345")
@example("1e5432")
@example("null")
@example("\x1b]52;c;aGk=\x07\x85")
def test_any_text_survives_each_format_and_none_is_left_for_a_terminal_to_obey(text):
    data = {"data": [{"text": text, "chosen": {text: True}}]}
    written = {name: formats.document(data, name) for name in ("json", "yaml", "toml")}
    assert json.loads(written["json"]) == tomllib.loads(written["toml"]) == data
    assert load_yaml(written["yaml"]) == load_yaml(written["yaml"], "1.1") == data
    assert not UNSAFE.search("".join(written.values()) + formats.record(data, "json"))


async def test_the_formats_carry_the_same_envelope(cli):
    await cli("session", "create", "--agent", puppet(), "--name", "no")
    as_json = json.loads((await cli("--json", "session", "list")).stdout)
    assert load_yaml((await cli("session", "-f", "yaml", "list")).stdout) == as_json
    session = tomllib.loads((await cli("session", "list", "-ftoml")).stdout)["data"][0]
    assert session == {key: value for key, value in as_json["data"][0].items() if value is not None}


async def test_an_empty_list_is_a_list(cli):
    meta = {"schema_version": 1, "total": 0, "page": 1, "page_size": None}
    assert json.loads((await cli("session", "list", "--json")).stdout) == {"success": True, "data": [], "meta": meta}


async def test_pages_add_up_to_the_list(cli):
    whole = (await cli("settings", "list", "--json")).data
    pages = [await cli("settings", "list", "--json", "--page-size", 6, "--page", page) for page in range(1, 6)]
    assert [item for page in pages for item in page.data] == whole
    assert json.loads(pages[1].stdout)["meta"] == {"schema_version": 1, "total": len(whole), "page": 2, "page_size": 6}
    assert f"6 of {len(whole)}; this is page 1." in (await cli("settings", "list", "--page-size", 6)).stdout


@pytest.mark.parametrize(("steps", "success"), [("one ; think two", True), ("one ; crash", False)])
@pytest.mark.parametrize("format", ["json", "yaml"])
async def test_a_stream_is_numbered_events_and_then_the_envelope(cli, format, steps, success):
    text = (await cli("run", steps, "--agent", puppet(), "--stream", "--format", format)).stdout
    if format == "yaml":
        assert text.startswith("---\n") and text.endswith("\n...\n")
    *events, last = map(json.loads, text.splitlines()) if format == "json" else YAML(typ="safe").load_all(text)
    assert [event["seq"] for event in events] == sorted({event["seq"] for event in events})
    assert [event["text"] for event in events if event["type"] == "message"] == ["one"]
    assert last["success"] is success


@pytest.mark.parametrize("argv", [("session", "list"), ("session", "list", "--nonsense"), ("paths",)])
async def test_with_no_events_a_stream_is_the_envelope_on_one_line(cli, argv):
    (line,) = (await cli(*argv, "--stream")).stdout.splitlines()
    assert "success" in json.loads(line)


async def test_toml_cannot_be_streamed(cli):
    done = await cli("run", "hello", "--agent", puppet(), "--stream", "--format", "toml")
    assert (done.returncode, tomllib.loads(done.stdout)["error"]["code"]) == (2, "VALIDATION")
    assert (await cli("session", "list", "--json")).data == []


async def test_events_follow_prints_the_log_for_a_script_or_a_person(cli):
    await cli("run", "hello", "--agent", puppet())
    *events, last = map(
        json.loads, (await cli("events", "follow", "--since", 0, "--no-wait", "--json")).stdout.splitlines()
    )
    assert [event["seq"] for event in events] == list(range(1, last["data"]["seq"] + 1))
    lines = (await cli("events", "follow", "--since", 0, "--no-wait", width=60)).stdout.splitlines()
    assert any(re.search(r"message +hello", line) for line in lines) and max(map(len, lines)) <= 60
