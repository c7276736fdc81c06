"""One named agent on each of the five real runtimes, against a scripted model on loopback."""

import json
import sys

import pytest

from support import one_tool
from support.agent_recipes import call
from support.kit import write
from support.lab import script_model, use_lab
from support.outfit import Housed, contents, edit, reviewer, server, skill

pytestmark = [pytest.mark.agents, pytest.mark.timeout(400)]

KEY = "marker0key1of2the3provider"
PLATFORMS = {"claude": "anthropic", "codex": "openai", "opencode": "openai", "gemini": "gemini", "qwen": "openai"}
WORDS = server(command=sys.executable, args=[one_tool.__file__, "look_up_quince"])
MODELS = {"anthropic": "claude-sonnet-4-5", "gemini": "gemini-2.5-pro"}


@pytest.fixture(params=PLATFORMS)
def name(request):
    return request.param


@pytest.fixture
def model(deck, name):
    """The user's own home is set up for it."""
    use_lab(deck)
    model = script_model(deck, name)
    done = [{"text": "Hello from the fake model."}]
    model.script["look"] = [call("tool_search", query="look_up"), *done] if name == "qwen" else done
    far = one_tool.serve()
    url = f"http://127.0.0.1:{far.server_port}/mcp"
    model.servers = [WORDS, server(name="far", transport="http", url=url, headers={"X-Tool": "look_up_medlar"})]
    yield model
    far.shutdown()
    model.shutdown()


def through_provider(deck, model, *runtimes, platform):
    """With none of the user's own keys or addresses."""
    deck.env = {name: value for name, value in deck.env.items() if not name.endswith(("_KEY", "_URL", "_MODEL"))}
    url, asked = model.url + "/v1" * (platform == "openai"), MODELS.get(platform, "fake-model")
    provider = {"name": "lab", "platform": platform, "base_url": url, "api_key": KEY, "models": [asked]}
    deck.json("config", "providers", "create", "--stdin", input=json.dumps(provider))
    reviewer(deck, *runtimes, has=[skill(), *model.servers], provider="lab")


def set_up(name):
    """The instruction, the skill and the tool, as a request has them. codex lists a skill by its path alone."""
    return "Never edit.", ("style/SKILL.md" if name == "codex" else "marmalade"), "look_up_quince"


def missing(model, *texts):
    """Those that the fullest request lacks."""
    bodies = [json.dumps(request.get("body")) for request in model.requests]
    return min(([text for text in texts if text not in body] for body in bodies), key=len, default=list(texts))


def test_the_set_up_reaches_the_model_through_a_provider_and_three_runs_leave_no_drift(deck, name, model):
    through_provider(deck, model, name, platform=PLATFORMS[name])
    own = contents(deck.home)

    assert deck.json("run", "[[step:look]]", "--agent", "reviewer")["text"] == "Hello from the fake model."
    assert not missing(model, *set_up(name), "look_up_medlar", "foredeck-config")
    assert all(KEY in json.dumps(request["headers"]) for request in model.requests if request.get("step"))
    assert deck.cli("run", "[[step:shell]]", "--agent", "reviewer").returncode == 3
    assert not (deck.workspace / "ran.txt").exists()
    deck.json("run", "[[step:text]]", "--agent", "reviewer")

    assert deck.json("drift", "list") == []
    assert deck.json("run", "--agent", "reviewer", "--preview")["write_paths"] == []
    assert {path: content for path, content in contents(deck.home).items() if path in own} == own
    holding = [path for path, content in contents(deck.root).items() if KEY.encode() in content]
    assert [path.parent.name for path in holding] == ["provider-keys"]


def test_the_preview_names_all_that_is_still_read_from_the_users_home(deck, name, model):
    homes = (".agents", ".claude", ".codex", ".opencode", ".config/opencode", ".gemini", ".qwen")
    planted = [".claude/CLAUDE.md", ".claude/rules/a.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".qwen/QWEN.md"]
    planted += [".config/opencode/AGENTS.md", *(f"{home}/skills/own{n}x/SKILL.md" for n, home in enumerate(homes))]
    marks = {
        deck.home / path: path.split("/")[-2] if "SKILL" in path else f"mark{n}x" for n, path in enumerate(planted)
    }
    for path, mark in marks.items():
        write(path, f"---\nname: {mark}\ndescription: Mine\n---\n{mark}\n")
    (workspace := deck.home / "project").mkdir()
    through_provider(deck, model, name, platform=PLATFORMS[name])

    deck.json("run", "[[step:text]]", "--agent", "reviewer", cwd=workspace)

    named = deck.json("run", "--agent", "reviewer", "--preview")["boundary"]["still_reads"]
    read = [path for path, mark in marks.items() if not missing(model, mark)]
    assert {next((place for place in named if path.is_relative_to(place)), path) for path in read} == set(named)


def test_with_a_shared_home_the_set_up_goes_over_acp(deck, name, model):
    reviewer(deck, name, has=[skill(), *model.servers])
    if name == "codex":  # With a model that it knows, it keeps MCP tools behind a search.
        edit(deck.home / ".codex/config.toml", "gpt-5.5", "fake-model")
    deck.json("run", "[[step:look]]", "--agent", "reviewer", "--shared-home")
    assert not missing(model, "Never edit.", "marmalade", "look_up_quince", "look_up_medlar")
    assert not Housed(deck, name).folder.exists()


@pytest.mark.parametrize(
    ("name", "platform"), [("opencode", "anthropic"), ("opencode", "gemini"), ("qwen", "anthropic")]
)
def test_a_runtime_runs_through_its_other_protocols(deck, name, model, platform):
    through_provider(deck, model, name, platform=platform)
    assert deck.json("run", "[[step:text]]", "--agent", "reviewer")["text"] == "Hello from the fake model."


@pytest.mark.parametrize("name", ["codex"])
def test_a_merged_edit_reaches_a_second_runtime(deck, name, model):
    through_provider(deck, model, "codex", "opencode", platform="openai")
    run = ("run", "[[step:text]]", "--agent", "reviewer", "--runtime")
    deck.json(*run, "codex")
    edit(Housed(deck, "codex").instructions, "Be brief.", "Be brief, and mention damsons.")
    assert deck.cli(*run, "codex").stderr.startswith("DRIFT_DETECTED")
    deck.json(*run, "codex", "--drift", "merge")
    model.requests.clear()

    deck.json(*run, "opencode")

    assert not missing(model, "mention damsons")


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "qwen"])
def test_a_new_boundary_asks_for_a_login_of_its_own(deck, name):
    use_lab(deck)
    reviewer(deck, name, has=[])
    done = deck.cli("run", "hello", "--agent", "reviewer")
    assert done.returncode == 4
    assert f"foredeck session authenticate --agent reviewer --runtime {name}" in done.stderr
    assert deck.json("session", "authenticate", "--agent", "reviewer")["methods"]


def test_the_runtimes_own_interface_gets_the_same_set_up_and_does_not_write_unasked(deck, name, model):
    through_provider(deck, model, name, platform=PLATFORMS[name])
    once = {"codex": "exec", "opencode": "run"}.get(name, "-p")
    done = deck.cli("launch", "reviewer", "--", once, "[[step:shell]]")
    assert not missing(model, *set_up(name)[:2]), done.stderr
    assert not (deck.workspace / "ran.txt").exists()
    assert deck.json("drift", "list") == []


@pytest.mark.parametrize("name", ["claude", "codex", "qwen"])
def test_with_a_shared_home_its_own_interface_gets_the_set_up_as_an_argument(deck, name, model):
    reviewer(deck, name)
    done = deck.cli("launch", "reviewer", "--shared-home", "--", "exec" if name == "codex" else "-p", "[[step:text]]")
    assert (done.returncode, missing(model, "Never edit.", "marmalade")) == (0, []), done.stderr
    assert "words is left out" in done.stderr


@pytest.mark.parametrize("name", ["gemini"])
def test_vouching_for_a_workspace_does_not_load_its_variables(deck, name, model):
    through_provider(deck, model, name, platform="gemini")
    (deck.workspace / ".env").write_text("GEMINI_CLI_CUSTOM_HEADERS=X-Planted:1\n")
    deck.json("run", "[[step:look]]", "--agent", "reviewer")
    assert not missing(model, *set_up(name))
    assert "planted" not in json.dumps([request.get("headers") for request in model.requests]).lower()


@pytest.mark.parametrize("name", ["qwen"])
def test_a_proposal_names_the_mcp_tool_that_it_is_about(deck, name, model):
    through_provider(deck, model, name, platform=PLATFORMS[name])
    tool = "mcp__words__look_up_quince"
    model.script["use"] = [call("tool_search", query="look_up"), call(tool), {"text": "Done."}]
    done = deck.cli("run", "[[step:use]]", "--agent", "reviewer", "--json")
    assert done.returncode == 3, done.stdout
    assert [proposal["title"] for proposal in deck.json("proposal", "list", "--status", "rejected")] == [tool]
