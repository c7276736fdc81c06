import asyncio
import os

from ..agents.store import Agents
from ..commands.acp_registry import (
    Browsing,
    Installed,
    InstallRuntime,
    ListRegistry,
    RegistryEntry,
    RegistryPage,
    SearchRegistry,
    ShowRegistryEntry,
    UninstallRuntime,
    UpdateRuntimes,
)
from ..commands.base import Paging
from ..errors import Code, ForedeckError, needs_yes
from ..model import events
from ..model.base import Page, now
from ..registry import offers
from ..registry.index import Index, read_index
from ..registry.installer import Installer
from ..runtimes.catalogue import RUNTIMES
from ..runtimes.environment import unnested
from ..runtimes.installs import current_folder, installed_names, read_install
from ..runtimes.listed import our_name
from ..runtimes.overrides import Override, overrides_file
from .call import Call, at_store


@at_store.of(SearchRegistry)
async def search(request: SearchRegistry, call: Call) -> RegistryPage:
    index = await _index(request, call)
    return _page(request, offers.matching(await _offers(index, call), request.query), index)


@at_store.of(ListRegistry)
async def list_entries(request: ListRegistry, call: Call) -> RegistryPage:
    entries = await _offers(index := await _index(request, call), call)
    return _page(request, [entry for entry in entries if entry.installed_version or not request.installed], index)


@at_store.of(ShowRegistryEntry)
async def show(request: ShowRegistryEntry, call: Call) -> RegistryEntry:
    return await _offer(await _index(request, call), request.id, call)


@at_store.of(InstallRuntime)
async def install(request: InstallRuntime, call: Call) -> Installed:
    index = await _index(Browsing(), call)
    if index.source == "cache" and not index.problem and not index.find(request.id):
        index = await _index(Browsing(refresh=True), call)
    entry = await _offer(index, request.id, call)
    if entry.installed_version and not (entry.update_available or request.force):
        return _unchanged(entry, call)
    _require_installable(entry, index, call)
    offers.require_yes([entry], request.yes, request.seen)
    return await _install(entry, index, call)


@at_store.of(UpdateRuntimes)
async def update(request: UpdateRuntimes, call: Call) -> Page[Installed]:
    """One that fails does not hold up the others."""
    names = [await _installed_name(request.id, call)] if request.id else installed_names(call.around.folders)
    if not names:
        return Page[Installed](items=[], total=0)
    (index := await _index(Browsing(refresh=True), call)).require_answer()
    entries = [entry for entry in await _offers(index, call) if entry.installed_version and entry.runtime in names]
    if due := [entry for entry in entries if entry.update_available and not entry.obstacle]:
        offers.require_yes(due, request.yes, request.seen)
    results, failures = list[Installed](), list[ForedeckError]()
    for entry in entries:
        try:
            if entry.update_available:
                _require_installable(entry, index, call)
            results.append(await _install(entry, index, call) if entry.update_available else _unchanged(entry, call))
        except ForedeckError as error:
            message = f"{error.message} Version {entry.installed_version} stays."
            failures.append(ForedeckError(error.code, message, **error.details))
    if failures:
        updated = [result.runtime for result in results if result.status == "updated"]
        said = [failure.message for failure in failures] + [f"{name} was updated." for name in updated]
        raise ForedeckError(failures[0].code, " ".join(said), **failures[0].details, updated=updated)
    return Page[Installed](items=results, total=len(results))


@at_store.of(UninstallRuntime)
async def uninstall(request: UninstallRuntime, call: Call) -> Installed:
    name, folders = await _installed_name(request.id, call), call.around.folders
    had = (await asyncio.to_thread(offers.installs, folders)).get(name)
    agents, _ = await asyncio.to_thread(Agents(folders).all)
    users = [agent.name for agent in agents if name in agent.runtime_names and name not in RUNTIMES]
    notes = [f"These agents name it as a runtime: {', '.join(users)}."] if users else []
    folder = os.path.dirname(current_folder(name, folders))
    if not request.yes:
        raise needs_yes(" ".join([f"This removes {folder}.", *notes]))
    await _installer(call).uninstall(name)
    return Installed(
        id=had.id if had else name,
        runtime=name,
        status="removed",
        previous_version=had and had.version,
        folder=folder,
        notes=notes,
    )


async def _index(how: Browsing, call: Call) -> Index:
    address = call.around.settings.read().registry_url
    return await read_index(address, call.around.folders, call.caller, refresh=how.refresh, offline=how.offline)


async def _offers(index: Index, call: Call) -> list[RegistryEntry]:
    return await asyncio.to_thread(lambda: offers.offers(index, offers.installs(call.around.folders), call.caller.env))


async def _offer(index: Index, typed: str, call: Call) -> RegistryEntry:
    here = await asyncio.to_thread(offers.installs, call.around.folders)
    return offers.offer(index.get(typed), here, call.caller.env)


def _page(paging: Paging, entries: list[RegistryEntry], index: Index) -> RegistryPage:
    about = {"source": index.source, "fetched_at": index.fetched_at, "problem": index.problem, "skipped": index.skipped}
    return RegistryPage.model_validate(dict(paging.paged(entries)) | about)


async def _installed_name(typed: str, call: Call) -> str:
    if (name := our_name(typed.strip().lower())) in await asyncio.to_thread(installed_names, call.around.folders):
        return name
    message, suggestion = f"{typed!r} was not installed from the registry.", "foredeck registry list --installed"
    raise ForedeckError(Code.RUNTIME_NOT_FOUND, message, field="id", runtime=typed, suggested_command=suggestion)


def _require_installable(entry: RegistryEntry, index: Index, call: Call) -> None:
    name, folders = entry.runtime, call.around.folders
    if not entry.version:
        index.require_answer()
    if entry.obstacle:
        raise ForedeckError(Code.INSTALL_FAILED, f"{name} cannot be installed. {entry.obstacle}", runtime=name)
    if Agents(folders).exists(name):
        message, suggestion = f"You have an agent named {name}.", f"foredeck agent rename {name} my-{name}"
        raise ForedeckError(Code.AGENT_CONFLICT, message, name=name, suggested_command=suggestion)
    try:
        read_install(name, folders)
    except ForedeckError as error:
        if error.code == Code.STORE_TOO_NEW:
            raise


async def _install(entry: RegistryEntry, index: Index, call: Call) -> Installed:
    assert entry.distribution
    name, folders = entry.runtime, call.around.folders
    done = await _installer(call).install(index.get(entry.id), entry.distribution)
    own = overrides_file(folders).read().get(name, Override())
    notes = {
        f"It is not used until you run `foredeck agent set-executable --agent {name} --reset`.": own.command,
        "Foredeck cannot know how to make it ask before it acts; check `session mode`.": not entry.made_to_ask,
        "Running sessions keep the old version until they restart.": entry.installed_version and _runs(name, call),
    }
    return Installed(
        id=entry.id,
        runtime=name,
        status="updated" if entry.update_available else "installed",
        version=done.version,
        previous_version=entry.installed_version,
        folder=current_folder(name, folders),
        sha256=done.sha256,
        notes=[note for note, holds in notes.items() if holds],
    )


def _unchanged(entry: RegistryEntry, call: Call) -> Installed:
    return Installed(
        id=entry.id,
        runtime=entry.runtime,
        status="unchanged",
        version=entry.installed_version,
        folder=current_folder(entry.runtime, call.around.folders),
        notes=[] if entry.version else ["The registry no longer lists it."],
    )


def _installer(call: Call) -> Installer:
    async def report(text: str, done: int | None = None, total: int | None = None) -> None:
        await call.tell(events.Progress(at=now(), text=text, done=done, total=total))

    around, env = call.around, unnested(call.caller.env)
    patience = around.settings.current().start_seconds
    return Installer(around.folders, around.children, report, lambda name: _runs(name, call), patience, env)


def _runs(name: str, call: Call) -> bool:
    return any(session.journal.record.runtime == name for session in call.sessions.active())
