"""What Foredeck sends, held against the SDK's own models."""

from acp import schema

from foredeck.backend.commands.accounts import Authenticate, ListRemoteSessions
from foredeck.backend.commands.sessions import ConfigOption, CreateSession, DeleteSession, RenameSession, SessionMode
from foredeck.backend.commands.turns import CancelTurn
from support.driver import Driver, failure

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

    sent = [message for message in deck.received() if "method" in message]
    assert {message["method"] for message in sent} == set(MODELS)
    for message in sent:
        params = message["params"]
        model = schema.SetSessionConfigOptionBooleanRequest if "type" in params else MODELS[message["method"]]
        assert model.model_validate(params).model_dump(mode="json", by_alias=True, exclude_unset=True) == params
