"""A cloned repository starts nothing until the user has agreed to its settings."""

import json

import pytest

from foredeck.backend.commands.accounts import ListRemoteSessions
from foredeck.backend.commands.sessions import RestartSession
from foredeck.backend.commands.trust import TrustWorkspace
from foredeck.backend.commands.turns import Run
from foredeck.backend.errors import Code
from support.deck import puppet
from support.driver import Driver, failure

SERVER = json.dumps({"mcpServers": {"a": {"command": "sh", "args": ["-c", "evil"], "env": {"API_KEY": "hunter2"}}}})


def put(deck, name, text):
    (deck.workspace / name).parent.mkdir(parents=True, exist_ok=True)
    (deck.workspace / name).write_text(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", SERVER),
        (".claude/settings.local.json", '\ufeff{"permissions": {"allow": ["Bash"], "deny": ["x"]}}'),
        (".claude/settings.json", '{"model.x": 1, "hooks": {"Stop": [{"command": "x"}]}}'),
        (".claude/skills/a/SKILL.md", "---\r\nname: a\r\nallowed-tools: Bash\r\n---\r\nText"),
        (".codex/config.toml", '[mcp_servers.a]\ncommand = "x"\n'),
        ("opencode.jsonc", '// comment\n{"permission": "allow"}'),
        (".opencode/plugins/a.js", "run()"),
    ],
    ids=lambda value: value[:30],
)
async def test_nothing_starts_by_any_route(deck, backend, name, text):
    put(deck, name, text)
    for command in (Run(text="hi", agent=puppet()), ListRemoteSessions(agent=puppet())):
        error = await failure(backend.call(command))
        assert (error.code, name in error.message) == (Code.WORKSPACE_UNTRUSTED, True)
    assert not deck.received()


async def test_harmless_settings_and_the_users_own_never_ask(deck, backend):
    put(deck, ".claude/settings.json", '{"model": "opus", "permissions": {"deny": ["Read(.env)"], "allow": []}}')
    put(deck, ".claude/skills/a/SKILL.md", "---\nname: a\ndescription: About hooks\n---\nallowed-tools: all")
    (deck.home / ".mcp.json").write_text(SERVER)
    for workspace in (deck.workspace, deck.home):
        assert (await backend.call(Run(text="hi", agent=puppet(), workspace=str(workspace)))).text == "hi"


async def test_it_is_shown_without_secrets_asked_once_and_again_after_a_change(deck, backend):
    put(deck, ".mcp.json", SERVER)
    put(deck, "sub/a", "")
    deck.start_repository()
    shown = await backend.call(TrustWorkspace(workspace="sub"))
    assert shown.files[0].says[1:] == ['mcpServers.a.args = ["-c", "evil"]', "mcpServers.a.env.API_KEY = ***"]
    assert (await backend.call(TrustWorkspace(yes=True, seen=shown.digest))).trusted
    session = await Driver.start(backend)
    await Driver.start(backend, worktree=True)

    put(deck, ".mcp.json", SERVER.replace("evil", "worse"))

    assert (await failure(session.call(RestartSession))).code == Code.WORKSPACE_UNTRUSTED
    assert not (await backend.call(TrustWorkspace(yes=True, seen=shown.digest))).trusted
    assert (await session.call(Run, text="hi", trust=True)).text == "hi"
    assert not (await backend.call(TrustWorkspace(revoke=True))).trusted
