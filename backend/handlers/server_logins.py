import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from ..commands import server_logins as commands
from ..errors import Code, ForedeckError
from ..library.store import Library, Shelf
from ..model.base import Change, Page
from ..model.events import Notice
from ..model.library import Capability
from ..model.server_secrets import secrets_within, shown_url
from ..model.servers import ServerLogin
from ..network import trusted_environment
from ..redaction import remember, scrub
from ..servers import attempts, sdk
from ..servers.editing import check_url
from ..servers.logins import Login, Logins
from .call import Call, at_store


@at_store.of(commands.CheckServerLogin)
async def check_status(request: commands.CheckServerLogin, call: Call) -> ServerLogin:
    url = await asyncio.to_thread(_url_of, call, request.server_url)
    if request.wait and (attempt := attempts.latest(Logins(call.around.folders), url)):
        await attempt.until_end()
    return await _status(call, url)


@at_store.of(commands.LogInToServer)
async def log_in(request: commands.LogInToServer, call: Call) -> ServerLogin:
    url = await asyncio.to_thread(_url_of, call, request.server_url)
    attempt = await attempts.begin(Logins(call.around.folders), url, trusted_environment(call.caller), request)
    try:
        await attempt.until_link()
        # An agent can show the link to no one while it waits for this call.
        if attempt.is_waiting and call.on_events and not (request.no_wait or call.caller.is_agent):
            await call.on_events([Notice(block=0, level="warning", text=f"Open this page to log in:\n{attempt.link}")])
            await attempt.until_end()
    except BaseException:
        await attempt.give_up()
        raise
    if attempt.failure:
        raise attempt.failure
    return await _status(call, url)


@at_store.of(commands.LogOutOfServer)
async def log_out(request: commands.LogOutOfServer, call: Call) -> Change[ServerLogin]:
    before = await _status(call, url := await asyncio.to_thread(_url_of, call, request.server_url))
    await end_login(call, url)
    return Change(before=before, after=await _status(call, url))


@at_store.of(commands.ListServerLogins)
async def authenticated(request: commands.ListServerLogins, call: Call) -> Page[ServerLogin]:
    urls = sorted(await asyncio.to_thread(Logins(call.around.folders).all))
    return request.paged([login for login in await _statuses(call, urls) if login.authenticated])


def saved_server(shelf: Shelf, reference: str) -> Capability:
    if found := shelf.find(reference, "mcp"):
        return found
    message, suggestion = f"There is no MCP server {shown_url(reference)}.", "foredeck config mcp servers list"
    raise ForedeckError(Code.CAPABILITY_NOT_FOUND, message, field="server_id", suggested_command=suggestion)


def names_at(shelf: Shelf, url: str) -> list[str]:
    return [saved.name for saved in shelf.all("mcp") if shelf.server(saved.id).url == url]


def _url_of(call: Call, typed: str) -> str:
    """From a server's name, its URL, or its URL as it is shown."""
    shelf = Library(call.around.folders).read()
    if "://" not in typed:
        if url := shelf.server(saved_server(shelf, typed).id).url:
            return url
        raise ForedeckError(Code.VALIDATION, f"{typed} runs on stdio, which has no login.", field="server_url")
    check_url(typed, "server_url", "server_url")
    if not call.caller.is_agent:  # What is remembered is masked in every proposal.
        remember(secrets_within(typed))
    known = {*(shelf.server(saved.id).url for saved in shelf.all("mcp")), *Logins(call.around.folders).all()}
    if len(alike := [url for url in known if shown_url(url) == typed]) > 1:
        raise ForedeckError(
            Code.VALIDATION, "Several servers are shown with that URL. Give a name.", field="server_url"
        )
    return alike[0] if alike else typed


async def end_login(call: Call, url: str) -> None:
    await attempts.discard(logins := Logins(call.around.folders), url)
    if url in await asyncio.to_thread(logins.all):
        await sdk.load("oauth")
        from ..servers.oauth import revoke

        with suppress(ForedeckError):  # A server that is gone must not keep a login here.
            await revoke(logins, url, trusted_environment(call.caller))
    await asyncio.to_thread(logins.forget, url)


async def _status(call: Call, url: str) -> ServerLogin:
    return (await _statuses(call, [url]))[0]


async def _statuses(call: Call, urls: list[str]) -> list[ServerLogin]:
    logins = Logins(call.around.folders)
    stored, shelf = await asyncio.to_thread(lambda: (logins.all(), Library(call.around.folders).read()))
    return [_login(url, stored.get(url, Login()), attempts.latest(logins, url), shelf) for url in urls]


def _login(url: str, login: Login, attempt: attempts.Attempt | None, shelf: Shelf) -> ServerLogin:
    link, tokens = attempt.link if attempt and attempt.is_waiting else None, login.tokens
    failure = (attempt and attempt.failure) or login.failure
    return ServerLogin(
        id=shown_url(url),
        server_url=shown_url(url),
        servers=names_at(shelf, url),
        status="waiting" if link else login.status,
        authenticated=login.status == "logged_in",
        scopes=tokens.scopes if tokens else [],
        expires_at=datetime.fromtimestamp(min(tokens.expires_at, 2**33), UTC) if tokens and tokens.expires_at else None,
        link=link,
        message=scrub(failure.message) if failure else None,
    )
