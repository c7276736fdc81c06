"""What Foredeck sends, held against the SDK's own models."""

import os

import pytest
from acp import schema

from foredeck.backend.commands.accounts import Authenticate, ListRemoteSessions
from foredeck.backend.commands.sessions import (
    ConfigOption,
    CreateSession,
    DeleteSession,
    RenameSession,
    SessionMode,
    StopSession,
)
from foredeck.backend.commands.turns import CancelTurn
from support.deck import puppet
from support.driver import Driver, failure
from support.outfit import reviewer, server, skill

MODELS = {
    "initialize": schema.InitializeRequest,
    "authenticate": schema.AuthenticateRequest,
    "session/new": schema.NewSessionRequest,
    "session/load": schema.LoadSessionRequest,
    "session/resume": schema.ResumeSessionRequest,
    "session/fork": schema.ForkSessionRequest,
    "session/list": schema.ListSessionsRequest,
    "session/delete": schema.DeleteSessionRequest,
    "session/prompt": schema.PromptRequest,
    "session/cancel": schema.CancelNotification,
    "session/set_mode": schema.SetSessionModeRequest,
    "session/set_title": schema.SetSessionTitleRequest,
    "session/set_config_option": schema.SetSessionConfigOptionSelectRequest,
}


async def test_every_request_is_valid_and_has_no_key_that_the_schema_lacks(deck, backend, session):
    for name, content in {"a.png": b"x", "a.txt": b"x", "a.bin": b"\0"}.items():
        (deck.workspace / name).write_bytes(content)
    await failure(session.prompt("crash", attach=["a.png", "a.txt", "a.bin"]))
    await session.prompt("ready ; gate never", no_wait=True)
    await session.says("ready")
    await session.call(CancelTurn)
    await session.call(RenameSession, name="named")
    await session.call(ConfigOption, id="effort", value="high")
    await session.call(ConfigOption, id="fast", value="on")
    await session.call(ListRemoteSessions)
    await session.call(Authenticate, method="browser")
    await backend.call(CreateSession(startup="fork", source=session.id))
    await (await Driver.start(backend, "older-options", startup="load", source="old")).call(SessionMode, value="plan")
    await session.call(DeleteSession, yes=True, remote=True)

    assert valid_methods(deck) == set(MODELS)


@pytest.mark.parametrize("traits", [("all-servers", "system-prompt"), ("http-servers", "only-load"), ()], ids=str)
async def test_a_named_agents_set_up_is_valid_and_only_what_the_agent_offers_to_take(deck, backend, traits):
    remote = {"command": "", "args": [], "env": {}, "url": "http://127.0.0.1:9/mcp", "headers": {"X-Team": "web"}}
    servers = [server(), *(server(name=kind, transport=kind, **remote) for kind in ("http", "sse"))]
    reviewer(deck, puppet(*traits), has=[skill(), *servers])
    session = Driver(backend, (await backend.call(CreateSession(agent="reviewer"))).id)
    await session.prompt("one")
    await session.call(StopSession)
    await session.prompt("two")
    if "only-load" not in traits:
        await backend.call(CreateSession(startup="fork", source=session.id))

    openings = {"session/new", *(["session/load"] if "only-load" in traits else ["session/resume", "session/fork"])}
    assert valid_methods(deck) >= openings
    offered = [None, *["http"] * bool(traits), *["sse"] * ("all-servers" in traits)]
    for opening in (params for method in openings for params in deck.received(method)):
        assert [sent.get("type") for sent in opening["mcpServers"]] == offered
        assert os.path.isabs(opening["cwd"]) and os.path.isabs(opening["mcpServers"][0]["command"])
        assert ("systemPrompt" in opening) == ("system-prompt" in traits)
    first = deck.received("session/prompt")[0]["prompt"][0]["text"]
    assert first.startswith("<agent-setup>") == ("system-prompt" not in traits)


def valid_methods(deck):
    """The methods that were sent, each time with params that the schema gives back unchanged."""
    sent = [message for message in deck.received() if "method" in message]
    for message in sent:
        params = message["params"]
        model = schema.SetSessionConfigOptionBooleanRequest if "type" in params else MODELS[message["method"]]
        assert model.model_validate(params).model_dump(mode="json", by_alias=True, exclude_unset=True) == params
    return {message["method"] for message in sent}
