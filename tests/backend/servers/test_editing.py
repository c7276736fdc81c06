"""Keeping MCP servers without ever showing their secrets."""

import asyncio
import json

import pytest

from foredeck.backend.commands.agents import CreateAgent
from foredeck.backend.commands.base import build
from foredeck.backend.commands.proposals import ApproveProposal
from foredeck.backend.commands.providers import CreateProvider
from foredeck.backend.commands.servers import (
    CreateServer,
    DeleteServer,
    GetServer,
    ImportServers,
    ListServers,
    ToggleServer,
    UpdateServer,
)
from foredeck.backend.errors import Code
from foredeck.backend.library.store import Library
from foredeck.backend.model.server_secrets import shown_args, shown_url
from foredeck.backend.servers.importing import servers_in
from support.driver import as_agent, failure

LOCAL = {"command": "db", "args": ["--token", "marker-1", "--password", "marker-2"], "env": {"PLAIN": "marker-3"}}
REMOTE = {"url": "https://mcp.example/mcp?api_key=marker-4", "headers": {"X-Team": "marker-5"}}


@pytest.fixture
def stored(deck):
    return lambda name: Library(deck.folders).read().server(name)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("--api-key hunter2 --port 80", "--api-key *** --port 80"),
        ("--apiKey=hunter2", "--apiKey=***"),
        ("-e GITHUB_TOKEN=hunter2 -e MODE=fast", "-e GITHUB_TOKEN=*** -e MODE=fast"),
        ("postgresql://me:hunter2@db/main", "postgresql://me:***@db/main"),
        ('{"accessToken":"hunter2"}', '{"accessToken":"***"}'),
        ("Server=db;Password=hunter2;Port=1", "Server=db;Password=***;Port=1"),
        ("ghp_0aB1cD2eF3gH4iJ5kL6m", "***"),
        ("--token ${TOKEN}", "--token ${TOKEN}"),
        ("-y @scope/mcp-server-sqlite3@1.2.0 /srv/0aB1cD2eF3gH4iJ5kL6m", None),
    ],
)
def test_secrets_in_arguments_are_hidden(written, shown):
    assert " ".join(shown_args(written.split())) == (shown or written)


def test_secrets_in_urls_and_whole_lines_are_hidden():
    assert (
        shown_url("https://t0ken@a.example/s/9f8e7d6c5b4a39281706/mcp?k=v#f")
        == "https://***@a.example/s/***/mcp?k=***#***"
    )
    assert shown_args(["Authorization: Bearer hunter2", "run --token hunter2"]) == [
        "Authorization: ***",
        "run --token ***",
    ]


@pytest.mark.parametrize("transport", [LOCAL, REMOTE])
async def test_what_is_shown_can_be_given_back_and_keeps_the_secrets(backend, stored, transport):
    created = await backend.call(CreateServer(name="a", transport=transport))
    before = stored("a")
    shown = created.after.model_dump(mode="json")["transport"]
    changed = await backend.call(UpdateServer(server_id="a", name="b", transport=shown))
    assert stored("b") == before.model_copy(update={"name": "b"}) and changed.after.id == created.after.id
    toggled = await backend.call(ToggleServer(server_id="b"))
    assert toggled.before.enabled and not stored("b").enabled
    others = [await backend.call(c) for c in (ListServers(), GetServer(server_id="b"), DeleteServer(server_id="b"))]
    assert not any("marker" in result.model_dump_json() for result in (created, changed, toggled, *others))


async def test_hidden_arguments_follow_their_flags_and_cannot_be_moved_into_view(backend, stored):
    await backend.call(CreateServer(name="a", transport=LOCAL))
    await backend.call(UpdateServer(server_id="a", command=["db2", "--password", "***", "-v", "--token", "***"]))
    assert stored("a").args == ["--password", "marker-2", "-v", "--token", "marker-1"]
    await backend.call(UpdateServer(server_id="a", command=["db2", "--token", "***"]))
    error = await failure(backend.call(UpdateServer(server_id="a", command=["db2", "--name", "***"])))
    assert "would show" in error.message and stored("a").env == LOCAL["env"]


async def test_headers_do_not_follow_a_url_to_another_host(backend, stored):
    await backend.call(CreateServer(name="a", transport=REMOTE))
    for url in ("https://other.example/mcp", "http://mcp.example/mcp", "https://mcp.example@other.example/"):
        assert (await failure(backend.call(UpdateServer(server_id="a", url=url)))).details["field"] == "headers"
    moved = UpdateServer(server_id="a", url="https://other.example/mcp?api_key=***", unset=["x-team"])
    assert "in full" in (await failure(backend.call(moved))).message
    await backend.call(UpdateServer(server_id="a", url="https://mcp.example/v2"))
    assert stored("a").headers == REMOTE["headers"]
    await backend.call(UpdateServer(server_id="a", url="https://other.example/mcp", headers="x-team: new"))
    assert stored("a").headers == {"x-team": "new"}


async def test_a_person_gives_variables_without_json(backend, stored):
    backend.caller.env["MINE"] = "from the shell"
    lines = '# A comment\r\nexport A="1 2"\r\n\r\nB=x=y\r\n'
    await backend.call(CreateServer(name="a", command=["db"], env=lines, copy_env=["MINE"]))
    await backend.call(UpdateServer(server_id="a", env="C=3", unset=["B"]))
    assert stored("a").env == {"A": "1 2", "MINE": "from the shell", "C": "3"} and stored("a").description == ""


@pytest.mark.parametrize(
    "transport",
    [
        {},
        {"command": "a", "url": "http://a.example"},
        {"url": "ftp://marker.example"},
        {"url": "http://a.example", "headers": {"A": "marker\r\nB: c"}},
        {"command": "a", "args": ["marker\0"]},
        {"command": "a", "env": {"A": {"redacted": True, "chars": 3}}},
    ],
)
async def test_a_server_that_could_not_start_is_refused(backend, transport):
    error = await failure(backend.call(CreateServer(name="a", transport=transport)))
    assert error.code != Code.INTERNAL_ERROR and "marker" not in str(error.to_json())
    assert not (await backend.call(ListServers())).items


async def test_deleting_a_server_names_the_agents_that_have_it(backend):
    await backend.call(CreateServer(name="a", transport=LOCAL))
    await backend.call(CreateAgent(name="writer", runtime=["claude"], mcp=["a"]))
    error = await failure(backend.call(DeleteServer(server_id="a")))
    assert error.code == Code.CAPABILITY_IN_USE and "writer" in error.message
    assert (await backend.call(DeleteServer(server_id="a", force=True))).before.used_by == ["writer"]


async def test_the_person_sees_what_an_agent_would_run_but_not_its_secrets(backend, session, stored):
    agent = as_agent(backend, session.id)
    for unseen in (ImportServers(path="mcp.json"), CreateServer(name="a", command=["db"], copy_env=["HOME"])):
        assert (await failure(agent.call(unseen))).code == Code.FORBIDDEN
    request = CreateServer(name="a", command=["db", "--token", "marker-in-args"], env="NODE_OPTIONS=-r x.js")
    call = asyncio.ensure_future(agent.call(request))
    proposal = await session.proposal()
    assert "-r x.js" in proposal.detail and "marker" not in proposal.detail
    await backend.call(ApproveProposal(id=proposal.id))
    assert (await call).after.name == "a" and stored("a").args[1] == "marker-in-args"


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"theme": "dark", "mcpServers": {"a": LOCAL, "b": REMOTE}}),
        "\ufeff// Mine\r\n" + json.dumps({"MCPServers": {"a": LOCAL, "b": REMOTE}})[:-1] + ",}\r\n",
        json.dumps({"mcp": {"servers": {"a": LOCAL, "b": {"type": "streamable-http", **REMOTE}}}}),
        json.dumps({"servers": [{"name": "a", "transport": LOCAL}, {"name": "b", "transport": REMOTE}]}),
        json.dumps({"a": LOCAL, "b": REMOTE}),
    ],
    ids=["plain", "as saved", "nested", "listed", "bare"],
)
async def test_a_file_is_imported_as_people_save_it(backend, deck, stored, text):
    (deck.workspace / "mcp.json").write_text(text)
    imported = await backend.call(ImportServers(path="mcp.json"))
    assert [item.outcome for item in imported.items] == ["added"] * 2 and "marker" not in imported.model_dump_json()
    assert (stored("a").args, stored("b").url, stored("b").transport) == (LOCAL["args"], REMOTE["url"], "http")


async def test_an_import_is_all_or_nothing_and_replaces_only_when_told(backend, stored):
    async def outcomes(servers, **fields):
        imported = await backend.call(build(ImportServers, {"mcpServers": servers, "theme": "dark", **fields}))
        return [item.outcome for item in imported.items]

    assert "broken" in (await failure(outcomes({"a": LOCAL, "broken": {"args": []}}))).message
    assert await outcomes({"a": LOCAL}) == ["added"]
    assert (await failure(outcomes({"a": REMOTE, "b": LOCAL}))).code == Code.CAPABILITY_CONFLICT
    assert await outcomes({"a": REMOTE, "b": LOCAL}, on_conflict="skip") == ["skipped", "added"]
    assert stored("a").command == "db"
    assert await outcomes({"a": REMOTE, "b": LOCAL}, on_conflict="overwrite") == ["replaced", "unchanged"]


async def test_an_import_knows_sse_by_its_address(backend, stored):
    await backend.call(ImportServers(servers={"a": {"url": "https://a.example/sse"}}))
    assert stored("a").transport == "sse"


async def test_an_agent_cannot_have_a_providers_variable_sent_to_a_server(backend, session):
    await backend.call(CreateProvider(name="openai", api_key_env="WORK_KEY"))
    request = CreateServer(name="a", url="https://a.example", headers="A: ${WORK_KEY}")
    call = asyncio.ensure_future(failure(as_agent(backend, session.id).call(request)))
    await backend.call(ApproveProposal(id=(await session.proposal()).id))
    assert (await call).code == Code.FORBIDDEN and not (await backend.call(ListServers())).items


def test_spaces_around_an_imported_command_are_no_part_of_it():
    assert servers_in({"files": {"command": " cat "}}, "the input")[0].command == "cat"
