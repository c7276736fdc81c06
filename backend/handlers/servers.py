import asyncio
import re
from collections.abc import Callable
from typing import TypeVar

from ..agents.equipment import remove_capability, users
from ..commands import servers as commands
from ..errors import Code, ForedeckError
from ..library.store import Library, Shelf, conflict_with, in_the_way
from ..model.base import Change, Listing, Page
from ..model.library import McpServer
from ..model.servers import ImportedServer, Server, ServerTest
from ..providers.store import Providers
from ..runtimes.environment import unnested
from ..servers import sdk
from ..servers.editing import set_up, shown
from ..servers.importing import servers_in, servers_in_file
from ..servers.logins import Logins
from ..servers.results import LastTests
from .call import Call, at_store
from .server_logins import end_login, names_at, saved_server

T = TypeVar("T")


class _View:
    """The servers of one moment, as results. It reads the disk."""

    def __init__(self, call: Call, shelf: Shelf | None = None) -> None:
        folders = call.around.folders
        self.shelf, self.tests = shelf or Library(folders).read(), LastTests(folders)
        self._users = users(folders, self.shelf) if self.shelf.all("mcp") else {}
        self._logins = Logins(folders).all()

    def get(self, reference: str) -> Server:
        capability = saved_server(self.shelf, reference)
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
    blank = McpServer(name=request.name, description=request.description or "", enabled=request.enabled)
    server = set_up(blank, request, request.command, call.caller.env)

    def write() -> Change[Server]:
        with Library(call.around.folders).edit() as draft:
            if (taken := draft.find(server.name, "mcp")) and draft.server(taken.id) != server:
                message = conflict_with(taken).message
                raise ForedeckError(Code.CAPABILITY_CONFLICT, message, **in_the_way(taken), field="name", id=taken.id)
            saved = draft.put_server(_allowed(call, server))
        after = _View(call).get(saved.id)
        return Change(before=after if taken else None, after=after)

    return await asyncio.to_thread(write)


@at_store.of(commands.UpdateServer)
async def update(request: commands.UpdateServer, call: Call) -> Change[Server]:
    plain = request.model_dump(include={"name", "description", "enabled"}, exclude_none=True)

    def change(old: McpServer) -> McpServer:
        new = set_up(old, request, request.command, call.caller.env, request.unset)
        return (new if new == old else _allowed(call, new)).model_copy(update=plain)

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
        return before, "" if names_at(Library(folders).read(), server.url) else server.url

    before, unused_url = await _viewing(call, remove)
    if unused_url:
        await end_login(call, unused_url)
    return Change(before=before)


@at_store.of(commands.ImportServers)
async def import_servers(request: commands.ImportServers, call: Call) -> Listing[ImportedServer]:
    if (request.path is None) == (request.servers is None):
        hint = "Give either a file, or its JSON with --stdin."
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
                message += " Give --on-conflict skip or overwrite."
                first = in_the_way(draft.get(min(differing), "mcp"))
                raise ForedeckError(Code.CAPABILITY_CONFLICT, message, **first, field="on_conflict", choices=choices)
            for server in found:
                if server.name not in differing or request.on_conflict == "overwrite":
                    draft.put_server(_allowed(call, server), replace=True, import_from=path)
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
    saved = shelf.server(saved_server(shelf, name).id) if name else None
    server = set_up(saved or McpServer(name=request.name), request, (), caller.env)
    await sdk.load("probe")
    from ..servers.probe import Place, probe

    # With its own folder or variables an agent could have a server's secrets handed to a program of its choice.
    env = call.around.env if caller.is_agent else unnested(caller.env)
    cwd = env.get("HOME", "/") if caller.is_agent else caller.cwd
    test = await probe(server, Place(call.around.children, Logins(folders), cwd, env), request.timeout)
    if server == saved:
        await asyncio.to_thread(LastTests(folders).record, server, test)
    return test


async def _viewing(call: Call, work: Callable[[_View], T]) -> T:
    return await asyncio.to_thread(lambda: work(_View(call)))


def _allowed(call: Call, server: McpServer) -> McpServer:
    """A runtime fills in the variables that a server refers to."""
    providers, written = Providers(call.around.folders).all() if call.caller.is_agent else [], server.model_dump_json()
    for name in filter(None, (provider.api_key_env for provider in providers)):
        if re.search(rf"\b{name}\b", written):
            message = f"{name} holds a provider's key, so only a person can give it to a server."
            raise ForedeckError(Code.FORBIDDEN, message)
    return server


def _edit(call: Call, reference: str, change: Callable[[McpServer], McpServer]) -> Change[Server]:
    with Library(call.around.folders).edit() as draft:
        before = (view := _View(call, draft)).get(reference)
        draft.update_server(before.id, new := change(old := draft.server(before.id)))
    view.tests.changed(old, new)
    return Change(before=before, after=_View(call).get(before.id))
