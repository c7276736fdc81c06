"""Logging in to an MCP server, and refreshing and revoking its tokens, through the SDK."""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import httpx2
from mcp.client import oauth

from ..commands.server_logins import LogInToServer
from ..errors import Code, ForedeckError
from ..network import client_options, host_of, why_unreachable
from ..redaction import remember, scrub
from .logins import Logins, OwnClient

_USER = "local"


class _Store:
    """A login that is under way belongs to no server yet, and to this process alone."""

    def __init__(self, logins: Logins) -> None:
        self._logins = logins
        self._under_way = oauth.InMemoryOAuthStore()

    async def get(self, key: oauth.StoreKey, /) -> str | None:
        if not key.context:
            return await self._under_way.get(key)
        return await asyncio.to_thread(self._logins.read, str(key))

    async def compare_and_set(
        self, key: oauth.StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        if not key.context:
            return await self._under_way.compare_and_set(key, expected, value, ttl)
        url = key.context.server_url
        return await asyncio.to_thread(self._logins.swap, str(key), key.kind, url, expected, value, ttl)


async def log_in(
    logins: Logins, url: str, env: Mapping[str, str], request: LogInToServer, show: Callable[[str], Awaitable[None]]
) -> None:
    """`show` is given the link. A login from before stands until this one has succeeded."""
    with _named_failures(url):
        client = await asyncio.to_thread(logins.clients.get, url)
        if request.client_id:
            issuer = (await (await _auth(logins, url, env, None)).discover()).authorization_server.issuer
            client = OwnClient(issuer=issuer, client_id=request.client_id, client_secret=request.client_secret)
        callback = f"http://127.0.0.1:{request.port}/{{issuer_hash}}/callback"
        settings = oauth.ServerSettings(redirect_uri=callback, scopes=request.scope or None)
        auth = await _auth(logins, url, env, client, settings)
        await oauth.authorize_in_browser(auth, open_url=show, timeout=request.timeout)
        if client:
            await asyncio.to_thread(logins.clients.put, url, client)


async def refresh(logins: Logins, url: str, env: Mapping[str, str]) -> None:
    with _named_failures(url):
        await (await _auth(logins, url, env, await asyncio.to_thread(logins.clients.get, url))).refresh()


async def revoke(logins: Logins, url: str, env: Mapping[str, str]) -> None:
    with _named_failures(url):
        await (await _auth(logins, url, env, await asyncio.to_thread(logins.clients.get, url))).delete_tokens()


async def _auth(
    logins: Logins,
    url: str,
    env: Mapping[str, str],
    client: OwnClient | None,
    settings: oauth.ServerSettings | None = None,
) -> oauth.UserAuth:
    settings = settings or oauth.ServerSettings()
    if client:
        remember([client.client_secret])
        settings = replace(settings, client=oauth.RegisteredClient(**client.model_dump()))
    options = await asyncio.to_thread(client_options, url, env)
    options.setdefault("verify", await asyncio.to_thread(httpx2.create_ssl_context, trust_env=False))
    app = oauth.OAuthApp(
        "Foredeck",
        store=_Store(logins),
        server_settings={url: settings},
        http_client_factory=lambda: httpx2.AsyncClient(**options),
    )
    return app.auth(url, user_id=_USER)


@contextmanager
def _named_failures(url: str) -> Generator[None]:
    host = host_of(url)
    try:
        yield
    except oauth.PreRegistrationRequiredError as error:
        message = (
            f"{error.issuer} takes only clients that were registered beforehand. Register one that redirects to "
            f"{error.redirect_uri}, and give its client id, with that port."
        )
        raise ForedeckError(Code.MCP_FAILED, message, field="client_id", redirect_uri=error.redirect_uri) from None
    except oauth.OAuthError as error:
        if error.reason == "expired":
            raise ForedeckError(Code.TIMED_OUT, f"No one finished the login to {host} in time.") from None
        if error.reason == "network_error":
            raise ForedeckError(Code.MCP_FAILED, why_unreachable(error, url), reason=error.reason) from None
        # What follows the first sentence is advice for programmers.
        why = "Access was denied" if error.reason == "access_denied" else scrub(str(error)).partition(". ")[0]
        raise ForedeckError(Code.MCP_FAILED, f"The login to {host} failed. {why}.", reason=error.reason) from None
    except (ValueError, ImportError):
        message = f"The login to {host} cannot begin with these scopes, this client, or the environment's proxy."
        raise ForedeckError(Code.MCP_FAILED, message) from None
