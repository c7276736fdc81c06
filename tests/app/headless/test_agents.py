import json

import pytest

from support.kit import add_server, agent_file, failure, skill, write


@pytest.fixture
async def alpha(cli):
    flags = ("--runtime", "claude-code,codex", "--default-runtime", "codex", "--system", "Be brief.")
    return (await cli("agent", "create", "--name", "alpha", *flags, "--json")).data


async def explained(cli, key, *flags):
    return tuple((await cli("defaults", "explain", *flags, "--json")).data["resolution"][key].values())


@pytest.mark.parametrize(
    ("words", "code", "details"),
    [
        ("agent create --runtime codex", "MISSING_INPUT", {"field": "name"}),
        ("agent create --name beta", "MISSING_INPUT", {"field": "runtime"}),
        ("agent create --name alpha --runtime codex", "AGENT_CONFLICT", {"name": "alpha"}),
        ("agent create --name codex --runtime codex", "AGENT_INVALID_NAME", {"name": "codex"}),
        ("agent clone alpha --name claude-code", "AGENT_INVALID_NAME", {"name": "claude-code"}),
        ("agent rename alpha ../beta", "AGENT_INVALID_NAME", {"name": "../beta"}),
        ("agent edit alpha --runtime=", "MISSING_INPUT", {"field": "runtime"}),
        ("agent edit alpha --runtime cdx", "RUNTIME_NOT_FOUND", {"runtime": "cdx"}),
        ("agent edit alpha --default-runtime qwen", "VALIDATION", {"field": "default_runtime"}),
        ("agent edit alpha --role x --skill none", "CAPABILITY_NOT_FOUND", {"id": "none"}),
        ("agent edit alpha --provider none", "PROVIDER_NOT_FOUND", {}),
        ("agent edit alpha --file none.md", "CONFIG_INVALID", {}),
        ("agent delete alpha", "MISSING_INPUT", {"field": "yes"}),
        ("agent delete beta --yes", "AGENT_NOT_FOUND", {"name": "beta"}),
        ("use alpah", "AGENT_NOT_FOUND", {"name": "alpah"}),
        ("use codex --runtime claude", "VALIDATION", {"field": "runtime"}),
        ("defaults set drift lose", "VALIDATION", {"field": "value"}),
        ("defaults set drift keep --profile beta", "AGENT_NOT_FOUND", {"name": "beta"}),
    ],
)
async def test_a_refusal_has_its_code_and_changes_nothing(deck, cli, alpha, words, code, details):
    before = agent_file(deck, "alpha").read_text()
    error = failure(await cli(*words.split(), "--json"))
    assert error["code"] == code and details.items() <= error["details"].items()
    assert [path.read_text() for path in agent_file(deck, "alpha").parent.glob("*.yaml")] == [before]


async def test_an_edit_replaces_lists_and_keeps_the_rest_with_its_comments(deck, cli, alpha):
    await cli("capability", "import", "--path", skill(deck.home, "style"))
    add_server(deck, "db", command="db")
    path = agent_file(deck, "alpha")
    path.write_text("# Mine\n" + path.read_text().replace("Be brief.", "Be brief.  # really"))
    await cli("agent", "edit", "alpha", "--skill", "style", "--mcp", "db", "--runtime", "codex", "--runtime", "qwen")
    edited = (await cli("agent", "edit", "alpha", "--mcp", "", "--json")).data
    assert (edited["skills"], edited["mcp"]) == ([{"id": "skill/style", "kind": "skill"}], [])
    assert edited["runtimes"] == [{"runtime": "codex", "default": True}, {"runtime": "qwen", "default": False}]
    assert path.read_text().startswith("# Mine\n") and "Be brief.  # really" in path.read_text()


@pytest.mark.parametrize(
    ("choice", "roles"),
    [("skip", {"alpha": ""}), ("overwrite", {"alpha": "new"}), ("rename", {"alpha": "", "alpha-1": "new"})],
)
async def test_each_answer_to_a_conflict(cli, alpha, choice, roles):
    await cli("agent", "create", "--name", "alpha", "--runtime", "qwen", "--role", "new", "--on-conflict", choice)
    assert {one["name"]: one["role"] for one in (await cli("agent", "list", "--json")).data} == roles


async def test_the_list_shows_problems_and_a_broken_agent_can_be_deleted(deck, cli, alpha):
    write(agent_file(deck, "beta"), "skills: [")
    write(agent_file(deck, "gamma"), 'identity: {description: "\\e]52;c;x\\a"}\nskills: [gone]')
    shown = (await cli("agent", "list", width=80)).stdout
    assert "✗ beta: " in shown and "✗ gamma: The library has no gone." in shown and "\x1b" not in shown
    assert (await cli("agent", "delete", "beta", "--yes")).returncode == 0


async def test_the_list_keeps_up_with_files_and_the_library(deck, cli):
    async def problem():
        return (await cli("agent", "list", "--json")).data[0]["problem"]

    write(agent_file(deck, "alpha"), "mcp: [db]\ninstructions: {files: [more.md]}")
    assert await problem() == await problem() == "The library has no db. There is no file more.md."
    add_server(deck, "db", command="db")
    assert await problem() == "There is no file more.md."
    write(agent_file(deck, "alpha").with_name("more.md"), "")
    assert await problem() is None
    write(agent_file(deck, "alpha"), "runtimes: [cdx]")
    assert await problem() == "There is no runtime named cdx."


async def test_show_says_how_each_runtime_takes_each_field(deck, cli, alpha):
    add_server(deck, "feed", transport="sse", url="https://example.com/sse")
    await cli("agent", "edit", "alpha", "--mcp", "feed")
    mapping = (await cli("agent", "show", "alpha", "--json")).data["mapping"]
    statuses = {one["runtime"]: {field["field"]: field["status"] for field in one["fields"]} for one in mapping}
    assert [statuses[runtime]["mcp.feed"] for runtime in ("claude", "codex")] == ["native", "unsupported"]
    write(agent_file(deck, "alpha"), "skills: [gone]\nruntimes: [codex]")
    assert "The library has no gone." in (await cli("agent", "show", "alpha")).stdout


async def test_each_place_gives_way_to_a_stronger_one(deck, cli, alpha):
    await cli("agent", "clone", "alpha", "--name", "beta")
    deck.settings(default_agent="alpha")
    assert await explained(cli, "agent") == ("alpha", "global")
    assert await explained(cli, "runtime") == ("codex", "agent")
    for runtime, flags, source in [
        ("claude", (), "global"),
        ("qwen", ("--profile", "alpha"), "agent_preference"),
        ("gemini", ("--project",), "project"),
    ]:
        await cli("defaults", "set", "runtime", runtime, *flags)
        assert await explained(cli, "runtime") == (runtime, source)
    assert await explained(cli, "runtime", "--runtime", "claude-code") == ("claude", "flag")
    await cli("use", "beta", "--project", "--drift", "merge")
    assert await explained(cli, "agent") == ("beta", "project")
    assert await explained(cli, "drift") == ("merge", "project")
    assert await explained(cli, "drift", "--profile", "alpha") == (None, "none")
    assert await explained(cli, "agent", "--workspace", deck.home) == ("alpha", "global")
    deck.json("context", "use", "--agent", "demo")
    assert await explained(cli, "agent") == ("demo", "context")
    assert await explained(cli, "runtime") == ("demo", "agent")
    assert "the Active Context comes first: demo" in (await cli("use", "alpha")).stdout
    assert list(deck.workspace.iterdir()) == []


async def test_explain_says_why_a_run_would_not_start(cli, alpha):
    await cli("agent", "edit", "alpha", "--default-runtime", "")
    assert "can run on claude, codex" in (await cli("defaults", "explain", "--agent", "alpha")).stdout
    await cli("agent", "edit", "alpha", "--disable")
    assert "switched off" in (await cli("defaults", "explain", "--agent", "alpha")).stdout


async def test_defaults_follow_a_rename_and_go_with_a_deletion(cli, alpha):
    await cli("use", "alpha", "--runtime", "claude")
    await cli("use", "alpha", "--project")
    await cli("agent", "rename", "alpha", "beta")
    view = (await cli("defaults", "--json")).data
    assert view["everywhere"]["agent"] == view["project"]["agent"] == "beta"
    assert view["resolution"]["runtime"] == {"value": "claude", "source": "agent_preference"}
    await cli("agent", "delete", "beta", "--yes")
    assert "No defaults" in (await cli("defaults")).stdout


async def assistants(cli, verb, **fields):
    return await cli("config", "assistants", *verb.split(), stdin=json.dumps(fields))


async def test_an_assistant_is_a_named_agent(deck, cli):
    await cli("capability", "import", "--path", skill(deck.home, "style"))
    await assistants(cli, "create", name="Code Reviewer", agent_id="claude", enabled_skills=["style"], locale="en-US")
    changed = await assistants(cli, "update", assistant_id="code-reviewer", name="critic", agent_id="codex")
    assert [json.loads(changed.stdout)["meta"][side]["agent_id"] for side in ("before", "after")] == ["claude", "codex"]
    agent = (await cli("agent", "show", "critic", "--json")).data["agent"]
    assert (agent["skills"][0]["id"], len(agent["runtimes"])) == ("skill/style", 1)
    assert failure(await assistants(cli, "update", assistant_id="critic", name="other", enabled_skills=["none"]))
    assert failure(await assistants(cli, "state", assistant_id="critic"))["code"] == "CONFIG_PAYLOAD_MISSING"
    assert (await assistants(cli, "state", assistant_id="critic", enabled=False)).data["enabled"] is False


@pytest.mark.parametrize(("part", "field"), [("rule", "system"), ("skill", "inline")])
async def test_instructions_show_only_when_they_are_read(cli, alpha, part, field):
    written = await assistants(cli, f"{part} write", assistant_id="alpha", content="MARKER\n")
    assert written.data["content"] == {"redacted": True, "chars": 7}
    others = [await assistants(cli, "get", assistant_id="alpha"), await assistants(cli, "list")]
    assert (await assistants(cli, f"{part} read", assistant_id="alpha")).data["content"] == "MARKER\n"
    assert (await cli("agent", "show", "alpha", "--json")).data["agent"]["instructions"][field] == "MARKER\n"
    deleted = await assistants(cli, f"{part} delete", assistant_id="alpha")
    assert deleted.data["content"]["chars"] == 0
    assert not any("MARKER" in ran.stdout for ran in (written, *others, deleted))


async def test_a_plain_runtime_can_be_read_and_not_changed(cli):
    assert (await assistants(cli, "get", assistant_id="codex")).data["builtin"]
    assert failure(await assistants(cli, "rule write", assistant_id="codex", content="x"))["code"] == "AGENT_NOT_FOUND"


async def test_a_hand_written_project_is_changed_where_it_stands(deck, cli, alpha):
    (deck.home / "link").symlink_to(deck.workspace)
    text = f"Projects:\n  {deck.home}/link/:  # Mine\n    Drift: KEEP\n    runtime: Claude-Code\n"
    path = write(f"{deck.folders.config}/preferences.yaml", text)
    assert await explained(cli, "drift", "--agent", "alpha") == ("keep", "project")
    await cli("defaults", "unset", "drift", "--project")
    assert path.read_text() == text.replace("    Drift: KEEP\n", "")
