import json

import pytest

from foredeck.backend.commands.diagnose import HttpGet
from foredeck.backend.diagnosis import escape_hatch
from foredeck.backend.errors import Code
from foredeck.backend.redaction import remember
from support.driver import failure


@pytest.mark.parametrize(
    "path",
    [
        "",
        "api/session/list",
        "/healthy",
        "/health/../api/session/list",
        "/v1/session/list",
        "http://foredeck/api/session/list",
        "/api/../health",
        "/api/%2e%2E/health",
        "/api/%252e%252e/health",
        "/api/．．/health",
        "/api/session/list?workspace=.%2e",
        "/api/session/stop",
        "/api/proposal/approve?id=1",
        "/api/terminal/list",
        "/api/events/follow",
        "/api/ask-person",
        "/api/team/messages",
        "/api/diagnose/http/get?path=/health",
    ],
)
async def test_any_other_path_is_refused_before_a_command_runs(path):
    error = await failure(escape_hatch.get(path, backend=None))
    assert (error.code, error.details["field"]) == (Code.VALIDATION, "path")


async def test_a_path_is_a_command_and_a_query_its_fields(backend, session):
    paths = ("/health", "/api/conversations/", "/api/cron/jobs", f"/api/session/show?session={session.id}&limit=0")
    replies = [await backend.call(HttpGet(path=path)) for path in paths]
    assert [reply.command for reply in replies] == [
        "diagnose health",
        "diagnose conversations list",
        "config cron jobs list",
        "session show",
    ]
    assert replies[-1].body["session"]["id"] == session.id
    assert (await failure(backend.call(HttpGet(path="/api/session/list?lives=1")))).code == Code.VALIDATION


async def test_a_reply_is_redacted_and_cut(backend, session):
    await session.prompt("say hatch-secret-1234 " + "語" * 40_000)
    remember(["hatch-secret-1234"])
    reply = await backend.call(HttpGet(path=f"/api/session/show?session={session.id}"))
    assert reply.truncated and reply.bytes > 200_000 >= len(reply.body.encode()) > 199_990
    assert "hatch-secret" not in json.dumps(reply.body)
