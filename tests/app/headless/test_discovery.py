import json
import os
import re
import tomllib

import jsonschema
import pytest
from ruamel.yaml import YAML

from foredeck.app.common.describe import describe
from foredeck.app.common.help import help_page
from foredeck.app.headless.formats import document
from foredeck.backend.checkup.removal import take_stock
from foredeck.backend.commands import envelope
from foredeck.backend.commands.table import GROUPS, LISTED
from support.scenes import TOURS

SECTIONS = ["NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "FORMATS", "EXAMPLES", "EXIT CODES"]


@pytest.mark.parametrize("argv", [(), ("session",), ("run", "--help", "--json"), ("-h", "proposal", "rules")])
def test_help_and_a_bare_group_print_a_manual_page(deck, argv):
    done = deck.cli(*argv)
    assert (done.returncode, done.stderr, deck.daemon_pid) == (0, "", None)
    assert re.findall(r"^[A-Z ]+$", done.stdout, re.M) == SECTIONS


def test_the_first_page_fits_two_screens():
    lines = help_page("", 100).plain.split("\n")
    assert len(lines) <= 72 and max(map(len, help_page("", 80).plain.split("\n"))) <= 80


def test_asking_what_there_is_starts_no_daemon_and_makes_no_file(deck):
    for line in ("help run", "capabilities", "session capabilities", "paths", "context show", "daemon status"):
        assert deck.cli(*line.split()).returncode == 0
    assert not os.path.exists(deck.env["FOREDECK_HOME"])


async def test_structured_help_is_yaml_unless_told(cli):
    data = YAML(typ="safe").load((await cli("help", "session", "wait")).stdout)["data"]
    assert data == (await cli("help", "session wait", "--json")).data
    until = next(option for option in data["options"] if option["id"] == "until")
    assert (until["choices"], until["default"]) == (["idle", "proposal"], "idle")
    assert (await cli("help", "session", "wait", "-f", "text")).stdout == help_page("session wait").plain + "\n"
    assert {"id": "run", "summary": LISTED["run"].summary()} in (await cli("help", "--json")).data["commands"]


async def test_help_for_a_mistyped_command_suggests_the_nearest(cli):
    error = json.loads((await cli("help", "session", "promt", "--json")).stdout)["error"]
    assert (error["code"], error["details"]["suggested_command"]) == ("UNKNOWN_COMMAND", "foredeck session prompt")


async def test_the_index_leads_to_the_contract_of_every_command(cli):
    index, paths = (await cli("capabilities")).data, []
    for domain in index["domains"]:
        contract = (await cli(*domain["contract_command"].split()[1:])).data
        assert contract["safety"] == domain["safety"]
        paths += [command["path"] for command in contract["commands"]]
    assert sorted(paths) == sorted(LISTED)
    assert "run" in index["non_agent_subcommands"] and "proposal" not in index["non_agent_subcommands"]
    assert index["error_codes"]["TURN_BLOCKED"] == 3


@pytest.mark.parametrize("group", GROUPS)
async def test_every_group_has_capabilities(cli, group):
    assert (await cli(*group.split(), "capabilities")).data["name"] == group


async def test_a_contract_says_what_is_dangerous_and_who_may_call(cli):
    contracts = {command["path"]: command for command in (await cli("session", "capabilities")).data["commands"]}
    facts = ("writes", "destructive", "readback", "open_to_agents", "selectors")
    assert [contracts["session delete"][fact] for fact in facts] == [True, True, False, False, ["session"]]
    assert [contracts["session show"][fact] for fact in facts] == [False, False, False, True, ["session"]]


def without_nulls(data):
    if isinstance(data, dict):
        return {key: without_nulls(value) for key, value in data.items() if value is not None}
    return list(map(without_nulls, data)) if isinstance(data, list) else data


@pytest.mark.parametrize("name", TOURS)
async def test_real_results_fit_their_schemas_and_have_a_human_form(name, cli, deck, backend):
    (walk, features, skips), seen = TOURS[name], set()

    async def check(path, *words, stdin=""):
        done, command = await cli(*path.split(), *words, "--json", stdin=stdin), LISTED[path]
        contract = next(c for c in (await cli("capabilities", path)).data["commands"] if c["path"] == path)
        jsonschema.Draft202012Validator(contract["result_schema"]).validate(done.data)
        assert not isinstance(done.data, list) or all("id" in record for record in done.data)
        assert YAML(typ="safe").load(document(whole := json.loads(done.stdout), "yaml")) == whole
        assert tomllib.loads(document(whole, "toml")) == without_nulls(whole)
        result = envelope.unwrap(command, json.loads(done.stdout))
        assert describe(command.model_construct(), result, 80).plain.strip()
        seen.add(command.result_type())
        return done.data

    await walk(check=check, cli=cli, deck=deck, backend=backend)
    assert [kept.id for kept in take_stock(deck.folders, deck.env)[1] if "not make" in kept.reason] == []
    toured = (c for path, c in LISTED.items() if c.feature() in features and path not in skips)
    assert [c.spec.path for c in toured if c.spec.runs != "terminal" and c.result_type() not in seen] == []


def test_every_feature_has_a_tour():
    returning = {command.feature() for command in LISTED.values() if command.spec.runs != "terminal"}
    assert returning - {feature for _, features, _ in TOURS.values() for feature in features} == set()


def test_paths_follow_flags_then_variables_then_the_home(deck):
    env = deck.env | {"FOREDECK_DATA_DIR": "~/store", "FOREDECK_LOG_DIR": "/unused"}
    paths = deck.json("paths", "--log-dir", "logs", env=env)
    assert (paths["log_dir"], paths["data_dir"]) == (f"{deck.workspace}/logs", f"{deck.home}/store")
    assert (paths["state_dir"], paths["config_dir"]) == (f"{deck.home}/store/state", f"{deck.root}/deck/config")
    assert paths["scope"] == "overridden"
    usual = deck.json("paths", env={"HOME": str(deck.home)})
    assert usual["scope"] == "user_scoped_default" and usual["config_dir"].startswith(str(deck.home))
