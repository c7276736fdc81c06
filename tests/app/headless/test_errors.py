"""Each code is really provoked. A case sets the scene and returns the arguments that then fail."""

import json
import re
from pathlib import Path

import pytest

from foredeck.backend.errors import Code
from support.provider_api import ProviderApi
from support.scenes import CASES
from support.scenes.failures import turn

DOCUMENTED = dict(
    re.findall(r"^\| `([A-Z_]+)` \| (\d+) \|", (Path(__file__).parents[3] / "docs/cli.md").read_text(), re.M)
)

DETAILS = {
    "AGENT_CONFLICT": "name",
    "AGENT_NOT_FOUND": "name",
    "AGENT_INVALID_NAME": "name",
    "RUNTIME_NOT_FOUND": "runtime",
    "RUNTIME_AMBIGUOUS": "agent runtimes suggested_command",
    "RUNTIME_MISSING": "agent suggested_command",
    "RUNTIME_BINARY_MISSING": "runtime agent",
    "RUNTIME_PLAN_FAILURE": "runtime agent",
    "RUNTIME_PROCESS_FAILURE": "runtime agent",
    "DRIFT_DETECTED": "agent runtime entries suggested_command",
    "DRIFT_MERGE_UNSUPPORTED": "agent runtime entries suggested_command",
    "PACKAGE_NOT_FOUND": "name",
    "PACKAGE_INVALID_MANIFEST": "file",
    "PACKAGE_CHECKSUM_MISMATCH": "file want got",
    "CAPABILITY_CONFLICT": "kind name existing_id existing_checksum",
    "MISSING_INPUT": "field hint",
}
"""The keys that a program written for AVM reads."""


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
    assert error["details"].keys() >= set(DETAILS.get(code, "").split())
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


async def test_a_check_that_finds_trouble_fails_with_its_result_in_the_details(cli):
    with ProviderApi() as api:
        await cli("config", "providers", "create", "work", "--platform", "openai", "--base-url", api.url)
        done = await cli("config", "providers", "health-check", "work")
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"], error["details"]["trouble"]) == (1, "PROVIDER_FAILED", "refused")
    assert (await cli("config", "providers", "list")).data[0]["health"] == error["details"]

    await cli("config", "mcp", "servers", "create", "db", "--", "no-such-program")
    done = await cli("config", "mcp", "test-connection", "db")
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"], error["details"]["connected"]) == (1, "MCP_FAILED", False)


@pytest.mark.parametrize("words", ["launch", "run --via local --preview --agent"])
def test_a_word_that_names_nothing_is_a_missing_agent(deck, words):
    error = json.loads(deck.cli(*words.split(), "nobody", "--json").stdout)["error"]
    assert (error["code"], error["details"]["name"]) == ("AGENT_NOT_FOUND", "nobody")


def test_a_mistyped_command_of_a_json_domain_fails_in_json(deck):
    assert json.loads(deck.cli("config", "asistants", "list").stdout)["error"]["code"] == "UNKNOWN_COMMAND"
    assert deck.cli("config").stdout.startswith("NAME")


async def test_a_server_in_the_way_is_described_as_any_capability_is(cli):
    await cli("config", "mcp", "servers", "create", "db", "--", "one")
    for words in (("create", "db", "--", "other"), ("import",)):
        done = await cli("config", "mcp", "servers", *words, stdin='{"mcpServers": {"db": {"command": "other"}}}')
        assert json.loads(done.stdout)["error"]["details"].keys() >= set(DETAILS["CAPABILITY_CONFLICT"].split())
