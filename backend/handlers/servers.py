import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

from ..agents.equipment import remove_capability, users
from ..commands import servers as commands
from ..errors import Code, ForedeckError
from ..library.store import Library, Shelf, conflict_with
from ..model.base import Change, Listing, Page
from ..model.events import Notice
from ..model.library import Capability, McpServer
from ..model.server_secrets import secrets_within, shown_url
from ..model.servers import ImportedServer, Server, ServerLogin, ServerTest
from ..network import trusted_environment
from ..processes.scrub import unnested
from ..redaction import remember, scrub
from ..servers import attempts, sdk
from ..servers.editing import check_url, set_up, shown
from ..servers.importing import servers_in, servers_in_file
from ..servers.logins import Login, Logins
from ..servers.results import LastTests
from .call import Call, at_store

T = TypeVar("T")


class _View:
    """The servers of one moment, as results. It reads the disk."""

    def __init__(self, call: Call, shelf: Shelf | None = None) -> None:
        folders = call.around.folders
        self.shelf, self.tests = shelf or Library(folders).read(), LastTests(folders)
        self._users = users(folders, self.shelf) if self.shelf.all("mcp") else {}
        self._logins = Logins(folders).all()

    def get(self, reference: str) -> Server:
        capability = _saved(self.shelf, reference)
        server = self.shelf.server(capability.id)
        login, test = self._logins.get(server.url), self.tests.of(server)
        is_outdated = (
            test and test.needs_login and login and login.tokens and login.tokens.issued_at > test.tested_at.timestamp()
        )
        return Server(
            **server.model_dump(include={"name", "description", "enabled"}),
            id=capability.id,
            transport=shown(server),
            used_by=self._users.get(capability.id, []),
            login=login and login.status,
            last_test=None if is_outdated else test,
        )


@at_store.of(commands.ListServers)
async def list_servers(request: commands.ListServers, call: Call) -> Page[Server]:
    return request.paged(await _viewing(call, lambda view: [view.get(saved.id) for saved in view.shelf.all("mcp")]))


@at_store.of(commands.GetServer)
async def get(request: commands.GetServer, call: Call) -> Server:
    return await _viewing(call, lambda view: view.get(request.server_id))


@at_store.of(commands.CreateServer)
async def create(request: commands.CreateServer, call: Call) -> Change[Server]:
    blank = McpServer(name=request.name, description=request.description, enabled=request.enabled)
    server = set_up(blank, request, request.command, call.caller.env)

    def write() -> Change[Server]:
        with Library(call.around.folders).edit() as draft:
            if (taken := draft.find(server.name, "mcp")) and draft.server(taken.id) != server:
                raise ForedeckError(Code.CAPABILITY_CONFLICT, conflict_with(taken).message, field="name", id=taken.id)
            saved = draft.put_server(server)
        after = _View(call).get(saved.id)
        return Change(before=after if taken else None, after=after)

    return await asyncio.to_thread(write)


@at_store.of(commands.UpdateServer)
async def update(request: commands.UpdateServer, call: Call) -> Change[Server]:
    plain = request.model_dump(include={"name", "description", "enabled"}, exclude_none=True)

    def change(old: McpServer) -> McpServer:
        return set_up(old, request, request.command, call.caller.env, request.unset).model_copy(update=plain)

    return await asyncio.to_thread(_edit, call, request.server_id, change)


@at_store.of(commands.ToggleServer)
async def toggle(request: commands.ToggleServer, call: Call) -> Change[Server]:
    def change(old: McpServer) -> McpServer:
        return old.model_copy(update={"enabled": not old.enabled if request.enabled is None else request.enabled})

    return await asyncio.to_thread(_edit, call, request.server_id, change)


@at_store.of(commands.DeleteServer)
async def delete(request: commands.DeleteServer, call: Call) -> Change[Server]:
    def remove(view: _View) -> tuple[Server, str]:
        before, folders = view.get(request.server_id), call.around.folders
        server = view.shelf.server(before.id)
        remove_capability(folders, view.shelf.get(before.id), force=request.force)
        view.tests.forget(server)
        return before, "" if _names_at(Library(folders).read(), server.url) else server.url

    before, unused_url = await _viewing(call, remove)
    if unused_url:
        await _log_out(call, unused_url)
    return Change(before=before)


@at_store.of(commands.ImportServers)
async def import_servers(request: commands.ImportServers, call: Call) -> Listing[ImportedServer]:
    if (request.path is None) == (request.servers is None):
        hint = "Give either a file, or its JSON on stdin."
        raise ForedeckError(Code.VALIDATION if request.path else Code.MISSING_INPUT, hint, field="path", hint=hint)
    path = call.caller.path(request.path) if request.path else ""

    def write() -> Listing[ImportedServer]:
        found = servers_in_file(path) if path else servers_in({"servers": request.servers}, "the input")
        with Library(call.around.folders).edit() as draft:
            view = _View(call, draft)
            before = {server.name: view.get(server.name) for server in found if draft.find(server.name, "mcp")}
            differing = {s.name for s in found if s.name in before and draft.server(s.name) != s}
            if differing and request.on_conflict == "fail":
                message = f"The library has different servers named {', '.join(sorted(differing))}."
                choices = [{"id": "skip", "name": "Keep those"}, {"id": "overwrite", "name": "Replace those"}]
                advice = " Give --on-conflict skip or overwrite."
                raise ForedeckError(Code.CAPABILITY_CONFLICT, message + advice, field="on_conflict", choices=choices)
            for server in found:
                if server.name not in differing or request.on_conflict == "overwrite":
                    draft.put_server(server, replace=True, import_from=path)
        view, items = _View(call), list[ImportedServer]()
        for server in found:
            conflict = "skipped" if request.on_conflict == "skip" else "replaced"
            outcome = conflict if server.name in differing else "unchanged" if server.name in before else "added"
            after = view.get(server.name)
            items.append(ImportedServer(id=after.id, outcome=outcome, before=before.get(server.name), after=after))
        return Listing(items=items)

    return await asyncio.to_thread(write)


@at_store.of(commands.ProbeServer)
async def probe_server(request: commands.ProbeServer, call: Call) -> ServerTest:
    folders, caller, name = call.around.folders, call.caller, request.server_id
    shelf = await asyncio.to_thread(Library(folders).read)
    saved = shelf.server(_saved(shelf, name).id) if name else None
    server = set_up(saved or McpServer(name=request.name), request, (), caller.env)
    await sdk.load("probe")
    from ..servers.probe import Place, probe

    # With its own PATH, folder or proxy an agent could have a server's secrets handed to a program of its choice.
    env = call.around.env if caller.is_agent else unnested(caller.env)
    cwd = env.get("HOME", "/") if caller.is_agent else caller.cwd
    test = await probe(server, Place(call.around.children, Logins(folders), cwd, env), request.timeout)
    if server == saved:
        await asyncio.to_thread(LastTests(folders).record, server, test)
    return test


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
    await _log_out(call, url)
    return Change(before=before, after=await _status(call, url))


@at_store.of(commands.ListServerLogins)
async def authenticated(request: commands.ListServerLogins, call: Call) -> Page[ServerLogin]:
    urls = sorted(await asyncio.to_thread(Logins(call.around.folders).all))
    return request.paged([login for login in await _statuses(call, urls) if login.authenticated])


async def _viewing(call: Call, work: Callable[[_View], T]) -> T:
    return await asyncio.to_thread(lambda: work(_View(call)))


def _saved(shelf: Shelf, reference: str) -> Capability:
    if found := shelf.find(reference, "mcp"):
        return found
    message, suggestion = f"There is no MCP server {shown_url(reference)}.", "foredeck config mcp servers list"
    raise ForedeckError(Code.CAPABILITY_NOT_FOUND, message, field="server_id", suggested_command=suggestion)


def _edit(call: Call, reference: str, change: Callable[[McpServer], McpServer]) -> Change[Server]:
    with Library(call.around.folders).edit() as draft:
        before = (view := _View(call, draft)).get(reference)
        draft.update_server(before.id, new := change(old := draft.server(before.id)))
    view.tests.changed(old, new)
    return Change(before=before, after=_View(call).get(before.id))


def _names_at(shelf: Shelf, url: str) -> list[str]:
    return [saved.name for saved in shelf.all("mcp") if shelf.server(saved.id).url == url]


def _url_of(call: Call, typed: str) -> str:
    """From a server's name, its URL, or its URL as it is shown."""
    shelf = Library(call.around.folders).read()
    if "://" not in typed:
        if url := shelf.server(_saved(shelf, typed).id).url:
            return url
        raise ForedeckError(Code.VALIDATION, f"{typed} runs on stdio, which has no login.", field="server_url")
    check_url(typed, "server_url", "server_url")
    remember(secrets_within(typed))
    known = {*(shelf.server(saved.id).url for saved in shelf.all("mcp")), *Logins(call.around.folders).all()}
    if len(alike := [url for url in known if shown_url(url) == typed]) > 1:
        raise ForedeckError(
            Code.VALIDATION, "Several servers are shown with that URL. Give a name.", field="server_url"
        )
    return alike[0] if alike else typed


async def _log_out(call: Call, url: str) -> None:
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
        servers=_names_at(shelf, url),
        status="waiting" if link else login.status,
        authenticated=login.status == "logged_in",
        scopes=tokens.scopes if tokens else [],
        expires_at=datetime.fromtimestamp(min(tokens.expires_at, 2**33), UTC) if tokens and tokens.expires_at else None,
        link=link,
        message=scrub(failure.message) if failure else None,
    )
