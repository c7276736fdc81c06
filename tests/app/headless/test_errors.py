"""Each code is really provoked. A case sets the scene and returns the arguments that then fail."""

import json
import re
from pathlib import Path

import pytest

from foredeck.backend.errors import Code
from support.scenes import CASES
from support.scenes.failures import turn

DOCUMENTED = dict(
    re.findall(r"^\| `([A-Z_]+)` \| (\d+) \|", (Path(__file__).parents[3] / "docs/cli.md").read_text(), re.M)
)


@pytest.mark.parametrize("code", Code)
async def test_each_code_has_its_envelope_stderr_line_and_exit_code(code, deck, cli, monkeypatch):
    scene, real = CASES[code]
    argv = [*await scene(deck=deck, cli=cli, monkeypatch=monkeypatch), "--json"]
    done = deck.cli(*argv) if real else await cli(*argv)

    envelope = json.loads(done.stdout)
    error = envelope.pop("error")
    assert envelope == {"success": False, "meta": {"schema_version": 1}}
    assert (error["code"], sorted(error)) == (code, ["code", "details", "message"])
    assert done.returncode == int(DOCUMENTED[code])

    assert done.stderr.count("\n") == 1
    line = re.fullmatch(r'([A-Z_]+)(?: command="([a-z -]+)")?(?: field="(\w+)")?: (.+)\n', done.stderr)
    assert line[1] == code
    assert " ".join(map(str, argv)).startswith(line[2]) if code != Code.UNKNOWN_COMMAND else not line[2]
    assert line[3] == error["details"].get("field")
    assert line[4] == " ".join(error["message"].splitlines())
    assert "sk-secret" not in done.stdout + done.stderr

    if code == Code.INTERNAL_ERROR:
        log = Path(deck.folders.log, "daemon.log")
        assert "Traceback" in log.read_text()
        log.unlink()


def test_the_manual_lists_no_code_that_does_not_exist():
    assert set(DOCUMENTED) == set(Code)


async def test_as_text_a_failure_leaves_stdout_empty_and_says_what_to_try(cli):
    assert await cli("proposal", "show", "7") == (
        1,
        "",
        'PROPOSAL_NOT_FOUND command="proposal show" field="id": There is no proposal 7. Try: foredeck proposal list\n',
    )


async def test_a_blocked_turn_has_its_result_in_the_details(cli):
    details = json.loads((await cli(*turn("edit a.txt text"), "--json")).stdout)["error"]["details"]
    assert (details["outcome"], details["files_changed"]) == ("blocked", [])
    assert [rejection["title"] for rejection in details["rejected"]] == ["Edit a.txt"]
    assert details.keys() >= {"session_id", "turn", "stop_reason", "text", "usage"}
