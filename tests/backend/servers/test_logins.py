"""OAuth against the SDK's own authorization server."""

import asyncio
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from mcp.shared.auth import OAuthClientInformationFull

from foredeck.app.common.remedies import call_asking
from foredeck.backend import redaction
from foredeck.backend.commands.server_logins import CheckServerLogin, ListServerLogins, LogInToServer, LogOutOfServer
from foredeck.backend.commands.servers import CreateServer, DeleteServer, GetServer, ProbeServer
from foredeck.backend.errors import Code
from foredeck.backend.servers import logins as logins_module
from foredeck.backend.servers.logins import Logins
from support.driver import failure
from support.mcp_server import Authority, Served


async def visit(text):
    """As a person's browser would."""
    link = next(word for word in text.split() if word.startswith("http://127.0.0.1:"))
    async with httpx.AsyncClient(follow_redirects=True, trust_env=False, verify=False) as browser:
        await browser.get(link)


async def log_in(backend, **fields):
    return await backend.stream(LogInToServer(server_url="sums", **fields), lambda events: visit(events[0].text))


@pytest.fixture
async def served(backend):
    with Served(authority=Authority()) as served:
        await backend.call(CreateServer(name="sums", url=served.url))
        yield served


@pytest.fixture
def later(monkeypatch):
    return lambda seconds: monkeypatch.setattr(
        logins_module, "time", SimpleNamespace(time=lambda: time.time() + seconds)
    )


async def test_a_login_opens_the_server_until_the_logout(backend, deck, served):
    assert (await backend.call(ProbeServer(server_id="sums"))).needs_login
    login = await log_in(backend)
    assert (login.status, login.scopes, login.servers) == ("logged_in", ["sums"], ["sums"])
    server = await backend.call(GetServer(server_id="sums"))
    assert (server.login, server.last_test) == ("logged_in", None)
    assert len((await backend.call(ProbeServer(server_id="sums"))).tools) == 2
    assert (await backend.call(ListServerLogins())).items == [login]

    access, refresh = served.authority.issued
    holders = [path for path in deck.root.rglob("*") if path.is_file() and refresh.encode() in path.read_bytes()]
    assert [path.stat().st_mode & 0o777 for path in holders] == [0o600]
    assert set(redaction.scrub(access + refresh)) == {"*"} and access not in login.model_dump_json()
    assert await Logins(deck.folders).headers(served.url + "/other") == {}

    assert (await backend.call(LogOutOfServer(server_url=served.url))).after.status == "logged_out"
    assert not served.authority.refresh and not holders[0].exists()


async def test_a_token_is_refreshed_once_it_is_due_and_a_refusal_ends_the_login(backend, deck, served, later):
    await log_in(backend)
    logins, authority = Logins(deck.folders), served.authority
    assert await logins.headers(served.url) == {"Authorization": f"Bearer {authority.issued[0]}"}
    later(2000)
    authority.lifetime = 5000
    both = await asyncio.gather(logins.headers(served.url), logins.headers(served.url))
    assert both == [{"Authorization": f"Bearer {authority.issued[2]}"}] * 2 and len(authority.issued) == 4
    later(6000)
    authority.refresh.clear()
    assert await logins.headers(served.url) == {}
    assert (await backend.call(CheckServerLogin(server_url="sums"))).status == "expired"


async def test_a_login_that_fails_says_why_and_leaves_the_earlier_one(backend, deck, served):
    class Person:
        async def confirm(self, question):
            await visit(question)
            return True

    assert (await call_asking(backend, LogInToServer(server_url="sums"), Person())).authenticated
    served.authority.denies = True
    error = await failure(log_in(backend))
    assert error.code == Code.MCP_FAILED and "denied" in error.message
    waiting = await backend.call(LogInToServer(server_url="sums", no_wait=True, timeout=0.2))
    assert waiting.status == "waiting" and waiting.link
    ended = await backend.call(CheckServerLogin(server_url="sums", wait=True))
    assert ended.authenticated and "in time" in ended.message
    await backend.call(DeleteServer(server_id="sums"))
    assert not list(Path(Logins(deck.folders).folder).rglob("*.json"))


async def test_a_client_that_was_registered_beforehand_logs_in_and_refreshes(backend, deck, later):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with Served(authority=(authority := Authority()), registers=False) as served:
        await backend.call(CreateServer(name="sums", url=served.url))
        redirect = (await failure(log_in(backend, port=port))).details["redirect_uri"]
        own = {"client_id": "mine", "client_secret": "marker-of-the-client"}
        authority.clients["mine"] = OAuthClientInformationFull(
            redirect_uris=[redirect], scope="sums", token_endpoint_auth_method="client_secret_post", **own
        )
        assert (await log_in(backend, port=port, **own)).authenticated
        later(2000)
        assert await Logins(deck.folders).headers(served.url) == {"Authorization": f"Bearer {authority.issued[2]}"}
