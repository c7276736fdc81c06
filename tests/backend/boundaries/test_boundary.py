import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from foredeck.backend.agents.store import Agents
from foredeck.backend.errors import Code
from foredeck.backend.runtimes.catalogue import RUNTIMES
from foredeck.backend.runtimes.dialects import to_server
from foredeck.backend.runtimes.settings_files import read_entries
from support.outfit import SECRET, SYSTEM, Housed, contents, edit, refusal, reviewer, server, shelve, skill, start

HOUSED = [name for name, runtime in RUNTIMES.items() if runtime.home]


@pytest.fixture
def home(deck):
    reviewer(deck, "claude")
    start(deck)
    return Housed(deck, "claude")


def stamps(folder):
    return {path: path.stat().st_ctime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("runtime", HOUSED)
def test_a_first_start_writes_the_set_up_and_a_second_touches_nothing(deck, runtime):
    servers = [server(), server(name="far", transport="http", url="http://localhost/mcp", command="", args=[], env={})]
    reviewer(deck, runtime, has=[skill(), *servers, server(name="off", enabled=False)])
    home, dialect = Housed(deck, runtime), RUNTIMES[runtime].home.dialect

    assert start(deck, runtime) is None

    assert home.instructions.read_text() == SYSTEM + "\n"
    assert {path.name for path in home.skills.iterdir()} == {"style", "foredeck-config", "foredeck-troubleshoot"}
    assert (home.skills / "style/scripts/check.sh").stat().st_mode & 0o777 == 0o700
    entries = read_entries(str(home.servers), RUNTIMES[runtime].home.servers_key)
    assert [to_server(name, entries.pop(name), dialect) for name in ("words", "far")] == servers
    assert not entries
    assert not [path for path in home.folder.rglob("*") if path.stat().st_mode & 0o077]
    before = stamps(home.folder)
    start(deck, runtime)
    assert stamps(home.folder) == before
    assert not list(deck.home.iterdir())


def test_bookkeeping_an_editors_habits_and_an_edit_of_the_agent_are_no_drift(deck, home):
    home.servers.write_text(json.dumps({"numStartups": 3, **json.loads(home.servers.read_text())}, sort_keys=True))
    edit(home.servers, '"type": "stdio"', '"headers": {}')
    home.instructions.write_bytes(("\ufeff" + SYSTEM.replace("\n", "\r\n")).encode())
    (home.skills / "style/SKILL.md").touch()
    (home.skills / "style/__pycache__").mkdir()
    assert start(deck) is None

    reviewer(deck, "claude", instructions={"system": "New."}, has=[skill("New too."), server(args=["two"])])
    assert start(deck) is None
    assert (home.instructions.read_text(), (home.skills / "style/SKILL.md").read_text()) == ("New.\n", "New too.")
    settings = json.loads(home.servers.read_text())
    assert (settings["numStartups"], settings["mcpServers"]["words"]["args"]) == (3, ["two"])


def test_only_what_was_written_is_ever_deleted(deck, home):
    (home.skills / "own").mkdir()
    (home.skills / "own/SKILL.md").write_text("Mine.")
    (home.folder / ".credentials.json").write_text("login")
    edit(home.servers, '"mcpServers": {', '"mcpServers": {"own": {"command": "x"},')
    reviewer(deck, "claude", has=[])

    assert start(deck) is None

    assert not (home.skills / "style").exists()
    assert (home.skills / "own/SKILL.md").read_text() == "Mine."
    assert (home.folder / ".credentials.json").read_text() == "login"
    assert json.loads(home.servers.read_text())["mcpServers"] == {"own": {"command": "x"}}


def test_someones_own_skill_is_not_overwritten_by_a_new_one_of_its_name(deck):
    reviewer(deck, "claude", has=[])
    start(deck)
    (own := Housed(deck, "claude").skills / "style").mkdir()
    (own / "notes.txt").write_text("Mine.")
    reviewer(deck, "claude")
    assert [entry["field"] for entry in refusal(deck).details["entries"]] == ["skills.style"]
    assert (own / "notes.txt").read_text() == "Mine."


def test_drift_stops_a_start_with_a_diff_of_each_part_and_no_secret(deck, home):
    typed = "typed0secret1in2by3hand4"
    edit(home.instructions, "Be brief.", f"Be kind. The token is {typed}")
    (home.skills / "style/.env").write_text("PASSWORD=hunter2-again\n")
    edit(home.servers, SECRET, "short")
    edit(home.servers, '"one"', '"two", "--api-key", "plainword"')

    error = refusal(deck)

    assert error.code == Code.DRIFT_DETECTED
    assert {"agent": "reviewer", "runtime": "claude"}.items() <= error.details.items()
    patches = {entry["field"]: entry["diffs"][0]["patch"] for entry in error.details["entries"]}
    assert "-Be brief.\n+Be kind." in patches["instructions"]
    assert "+PASSWORD=***" in patches["skills.style"]
    assert '+args = ["two", "--api-key", "***"]' in patches["mcp.words"]
    assert '+env.API_TOKEN = "***" (changed)' in patches["mcp.words"]
    assert not [secret for secret in (typed, SECRET, "hunter2", "plainword") if secret in json.dumps(error.to_json())]


def test_keep_leaves_the_edit_and_still_writes_the_rest(deck, home):
    edit(home.instructions, "brief", "kind")
    shelve(deck, skill("New."))
    assert start(deck, policy="keep").fields == ["instructions"]
    assert ("kind" in home.instructions.read_text(), (home.skills / "style/SKILL.md").read_text()) == (True, "New.")
    assert refusal(deck).code == Code.DRIFT_DETECTED

    start(deck, policy="keep", lasting=True)
    assert start(deck) is None
    assert start(deck, policy="discard", is_preference=True) is None
    edit(home.instructions, "kind", "rude")
    assert refusal(deck).code == Code.DRIFT_DETECTED


def test_discard_backs_up_what_it_replaces_and_nothing_of_a_login(deck, home, tmp_path):
    before = contents(home.skills) | {home.instructions: home.instructions.read_bytes()}
    (own := deck.home / "CLAUDE.md").write_text("My own.")
    home.instructions.unlink()
    home.instructions.symlink_to(own)
    (home.skills / "style/SKILL.md").unlink()
    (home.skills / "style/extra.txt").write_text("Extra.")
    edit(home.servers, '"one"', '"two"')
    edit(home.servers, '"mcpServers"', '"oauthAccount": "someone", "mcpServers"')

    backup = tmp_path / start(deck, policy="discard").backup

    assert contents(home.skills) | {home.instructions: home.instructions.read_bytes()} == before
    assert (own.read_text(), (backup / "CLAUDE.md").read_text()) == ("My own.", "My own.")
    assert (backup / "skills/style/extra.txt").read_text() == "Extra."
    assert list(saved := json.loads((backup / ".claude.json").read_text())) == ["mcpServers"]
    assert saved["mcpServers"]["words"]["args"] == ["two"]
    assert "someone" in home.servers.read_text()
    assert start(deck) is None


def test_a_change_after_the_look_stops_and_asks_again(deck, home):
    edit(home.instructions, "brief", "kind")
    seen = refusal(deck).details["digest"]
    edit(home.instructions, "kind", "rude")
    error = refusal(deck, policy="discard", seen=seen)
    assert (error.code, "rude" in home.instructions.read_text()) == (Code.DRIFT_DETECTED, True)
    assert start(deck, policy="discard", seen=error.details["digest"])


def test_a_rename_keeps_the_path_and_a_deleted_boundary_starts_afresh(deck, home):
    Agents(deck.folders).rename("reviewer", "critic")
    shutil.rmtree(home.folder)
    assert start(deck, name="critic") is None
    assert home.instructions.exists()


def test_a_broken_settings_file_is_named_and_left_alone(deck, home):
    home.servers.write_text('{"mcpServers": ')
    error = refusal(deck, policy="discard")
    assert (error.code, error.details["path"]) == (Code.RUNTIME_PLAN_FAILURE, str(home.servers))
    assert home.servers.read_text() == '{"mcpServers": '


def test_starts_at_the_same_moment_merge_once(deck, home):
    edit(home.instructions, "Be brief.", "Be brief.\nBe kind.")
    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(lambda runtime: start(deck, runtime, "merge"), ["claude", "codex"] * 3))
    assert sum(map(bool, done)) == 1
    assert Agents(deck.folders).get("reviewer").instructions.system == SYSTEM + "\nBe kind."
    assert home.instructions.read_text() == SYSTEM + "\nBe kind.\n"
    assert start(deck, "codex") is None
