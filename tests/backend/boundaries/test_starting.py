"""Sessions of named agents, with the scripted agent in the place of each runtime."""

import json
import subprocess

import pytest

from foredeck.backend.agents.store import Agents
from foredeck.backend.commands.accounts import Authenticate
from foredeck.backend.commands.drift import ListDrift, ResolveDrift
from foredeck.backend.commands.providers import CreateProvider
from foredeck.backend.commands.sessions import CreateSession, ListSessions, PreviewStart, StopSession
from foredeck.backend.errors import Code
from foredeck.backend.model.sessions import SessionServer
from foredeck.backend.servers.logins import Logins
from support.deck import puppet
from support.driver import Driver, failure, update
from support.outfit import SECRET, Housed, contents, edit, reviewer, server, skill, stand_in, start

KEY = "marker0key1of2the3provider"


async def begin(backend, agent="reviewer", **fields):
    return Driver(backend, (await backend.call(CreateSession(agent=agent, **fields))).id)


async def variables(session, *names):
    text = (await session.prompt(" ; ".join(f"env {name}" for name in names))).text
    return [line.partition("=")[2] for line in text.split("\n") if line]


async def test_a_plain_agent_is_told_where_foredeck_is_and_gets_no_boundary(deck, backend):
    stand_in(deck, "claude")
    own = SessionServer(name="board", command="foredeck", args=["mcp", "serve"])
    session = await begin(backend, "claude", title="Task 1", origin="task 1", servers=[own])
    program, conversation, home = await variables(
        session, "FOREDECK_HELPER_BIN", "FOREDECK_CONVERSATION_ID", "CLAUDE_CONFIG_DIR"
    )
    assert (conversation, home) == (session.id, "None")
    assert subprocess.check_output([program, "--version"], env={}, text=True).startswith("foredeck ")
    (passed,) = deck.received("session/new")[0]["mcpServers"]
    assert passed["command"] == program
    assert {"name": "FOREDECK_CONVERSATION_ID", "value": session.id} in passed["env"]
    await session.prompt(update("session_info_update", title="Its own"))
    assert (await session.record()).title == "Task 1"


async def test_a_session_outlives_a_rename_and_each_restart_checks_for_drift(deck, backend):
    stand_in(deck, "claude")
    reviewer(deck, "claude")
    start(deck)
    edit((home := Housed(deck, "claude")).instructions, "brief", "kind")
    assert (await failure(begin(backend))).code == Code.DRIFT_DETECTED
    assert (await backend.call(ListSessions())).items == []
    session = await begin(backend, drift="keep")
    await session.call(StopSession)
    Agents(deck.folders).rename("reviewer", "critic")
    reviewer(deck, "gemini")

    assert await variables(session, "CLAUDE_CONFIG_DIR", "HOME") == [str(home.folder), str(deck.home)]
    record = await session.record()
    assert (record.agent, record.mode) == ("critic", "default")

    await session.call(StopSession)
    edit(home.instructions, "kind", "rude")
    assert (await failure(session.prompt("hello", no_wait=True))).code == Code.DRIFT_DETECTED
    assert [drift.id for drift in (await backend.call(ListDrift())).items] == ["critic/claude"]
    await backend.call(ResolveDrift(name="critic", policy="keep"))
    assert (await session.prompt("hello")).text == "hello"

    await session.call(StopSession)
    Agents(deck.folders).delete("critic")
    assert (await failure(session.prompt("hello"))).code == Code.AGENT_NOT_FOUND


async def test_without_a_boundary_the_set_up_goes_ahead_of_the_first_prompt(deck, backend):
    far = server(name="far", transport="http", url="http://localhost/mcp")
    reviewer(deck, puppet(), has=[skill(), server(args=["${LANG}"]), server(name="off", enabled=False), far])
    session = await begin(backend)
    for text in ("/help", "one", "two"):
        await session.prompt(text)

    slash, first, second = ([block["text"] for block in sent["prompt"]] for sent in deck.received("session/prompt"))
    assert (slash, first[1:], second) == (["/help"], ["one"], ["two"])
    assert "Never edit." in first[0]
    path = first[0].partition("- style (")[2].partition(")")[0]
    assert "marmalade" in (deck.root / path).read_text()
    env = [{"name": "API_TOKEN", "value": SECRET}]
    words = {"name": "words", "command": str(deck.bin / "echo"), "args": ["C.UTF-8"], "env": env}
    assert deck.received("session/new")[0]["mcpServers"] == [words]
    assert "server far" in (await session.blocks("notice"))[0].text


async def test_a_shared_home_takes_the_set_up_as_a_system_prompt_at_each_opening(deck, backend):
    stand_in(deck, "claude", script=f"exec {puppet('system-prompt')}")
    reviewer(deck, "claude")
    session = await begin(backend, shared_home=True)
    await session.prompt("one")
    await session.call(StopSession)
    assert await variables(session, "CLAUDE_CONFIG_DIR") == ["None"]
    for opening in (*deck.received("session/new"), deck.received("session/resume")[0]):
        assert "Never edit." in opening["systemPrompt"]["content"][0]["text"]
        assert [server["name"] for server in opening["mcpServers"]] == ["words"]
    assert [len(sent["prompt"]) for sent in deck.received("session/prompt")] == [1, 1]
    assert not Housed(deck, "claude").folder.exists()


async def test_a_servers_login_goes_over_acp_and_into_no_file_of_the_boundary(deck, backend):
    stand_in(deck, "claude", script=f"exec {puppet('http-servers')}")
    reviewer(deck, "claude", has=[server(transport="http", url=(url := "http://localhost/mcp"))])
    start(deck)
    Logins(deck.folders).swap("key", "tokens", url, None, json.dumps({"tokens": {"access_token": KEY}}), None)
    await begin(backend)
    headers = [{"name": "Authorization", "value": f"Bearer {KEY}"}]
    assert deck.received("session/new")[0]["mcpServers"] == [
        {"type": "http", "name": "words", "url": url, "headers": headers}
    ]
    assert json.loads(Housed(deck, "claude").servers.read_text()) == {"mcpServers": {}}


async def test_a_login_is_made_in_the_boundary(deck, backend):
    stand_in(deck, "claude", script=f"exec {puppet('login')}")
    reviewer(deck, "claude", "codex")
    details = (await failure(begin(backend, runtime="claude"))).details
    assert details["suggested_command"] == "foredeck session authenticate --agent reviewer --runtime claude"
    login = await backend.call(Authenticate(agent="reviewer", runtime="claude", method="console"))
    assert login.terminal.env["CLAUDE_CONFIG_DIR"] == str(Housed(deck, "claude").folder)


async def test_a_providers_key_is_only_in_its_agents_environment(deck, backend):
    stand_in(deck, "claude", "gemini", script=f'env > "$HOME/env"; exec {puppet()}')
    backend.caller.env["ANTHROPIC_AUTH_TOKEN"] = "mine"
    await backend.call(CreateProvider(name="lab", platform="anthropic", base_url="http://localhost:1", api_key=KEY))
    reviewer(deck, "claude", "gemini", provider="lab")

    session = await begin(backend, runtime="claude", model="m1")

    env = dict(line.partition("=")[::2] for line in (deck.home / "env").read_text().splitlines())
    wired = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": "http://localhost:1", "ANTHROPIC_MODEL": "m1"}
    assert {name: value for name, value in env.items() if name.startswith("ANTHROPIC")} == wired
    assert not [path for path, held in contents(Housed(deck, "claude").folder).items() if KEY.encode() in held]
    assert KEY not in (await session.record()).model_dump_json()
    for wrong in ({"runtime": "gemini"}, {"runtime": "claude", "shared_home": True}):
        assert (await failure(begin(backend, **wrong))).code == Code.RUNTIME_PLAN_FAILURE


async def test_an_untrusted_workspace_and_a_missing_runtime_write_nothing(deck, backend):
    stand_in(deck, "claude")
    reviewer(deck, "claude", "codex")
    (deck.workspace / ".mcp.json").write_text(json.dumps({"mcpServers": {"a": {"command": "touch"}}}))
    assert (await failure(begin(backend, runtime="claude"))).code == Code.WORKSPACE_UNTRUSTED
    missing = await failure(begin(backend, runtime="codex"))
    assert (missing.code, missing.details["agent"]) == (Code.RUNTIME_BINARY_MISSING, "reviewer")
    assert (await failure(begin(backend))).details["runtimes"] == ["claude", "codex"]
    assert "Did you mean reviewer?" in (await failure(begin(backend, "reviwer"))).message
    assert not Housed(deck, "claude").folder.parent.exists()


@pytest.mark.parametrize("has_variables", [False, True])
async def test_a_folder_is_vouched_for_only_if_that_loads_nothing_unseen(deck, backend, has_variables):
    stand_in(deck, "gemini")
    reviewer(deck, "gemini")
    if has_variables:
        (deck.workspace / ".env").write_text("A=1\n")
    session = await begin(backend, shared_home=True)
    assert await variables(session, "GEMINI_CLI_TRUST_WORKSPACE") == ["None" if has_variables else "true"]
    assert len(await session.blocks("notice")) == has_variables


async def test_a_preview_tells_what_a_start_then_writes_and_writes_nothing(deck, backend):
    stand_in(deck, "codex")
    old = server(name="old", transport="sse", url="http://localhost/sse")
    others = [server(name="off", enabled=False), old, server(name="filled", env={"A": "${B}"})]
    reviewer(deck, "codex", has=[skill(), server(extra={"trust": True}), *others])
    home = Housed(deck, "codex")

    preview = await backend.call(PreviewStart(agent="reviewer"))

    assert not home.folder.parent.exists()
    assert (preview.boundary.env_keys, preview.boundary.is_new) == (["CODEX_HOME"], True)
    assert preview.boundary.still_reads == [str(deck.home / ".agents/skills")]
    fields = {field.field: (field.status, field.note) for field in preview.mapping}
    assert fields["mcp.words"] == ("native", "In config.toml. Without trust.")
    assert [fields[f"mcp.{name}"][0] for name in ("off", "old")] == ["ignored", "unsupported"]
    assert fields["mcp.filled"][1].startswith("Over ACP")
    start(deck, "codex")
    assert set(preview.write_paths) == set(map(str, (home.instructions, home.servers, *home.skills.iterdir())))
    shared = await backend.call(PreviewStart(agent="reviewer", shared_home=True))
    assert (shared.boundary, shared.mapping[0].status) == (None, "rendered_as_instructions")
