import os
from asyncio import to_thread

from ..agents.equipment import remove_capability, users_of
from ..agents.names import runtime_name
from ..commands import library as commands
from ..errors import Code, ForedeckError, missing
from ..folders import Folders
from ..library import finding, importing
from ..library.built_in import built_in_skill, built_in_skills
from ..library.skills import read_skill
from ..library.sources import Sources
from ..library.store import Library
from ..model.base import Change, Page
from ..model.library import FORMATS, Bootstrapped, Candidate, Capability, CapabilityDetail, Imported, Kind, SkillSource
from ..runtimes.catalogue import RUNTIMES
from .call import Call, at_store


@at_store.of(commands.Discover)
async def discover(request: commands.Discover, call: Call) -> Page[Candidate]:
    def work() -> list[Candidate]:
        shelf, among = Library(folders := call.around.folders).read(), [_origin(name) for name in request.runtime]
        held = [
            Candidate(id=c.id, kind=c.kind, name=c.name, description=c.description, source=c.source, record=c)
            for c in shelf.all()
            if c.kind in request.kind or not request.kind
        ]
        found = finding.find(folders, call.caller.env, among, request.kind)
        return held + [finding.candidate(one, shelf) for one in found]

    return request.paged(await to_thread(work))


@at_store.of(commands.ListCapabilities)
async def list_capabilities(request: commands.ListCapabilities, call: Call) -> Page[Capability]:
    shelf = await to_thread(Library(call.around.folders).read)
    return request.paged([one for one in shelf.all() if one.kind in request.kind or not request.kind])


@at_store.of(commands.ListSkills)
async def list_skills(request: commands.ListSkills, call: Call) -> Page[Capability]:
    def work() -> list[Capability]:
        return [*Library(call.around.folders).read().all("skill"), *built_in_skills().values()]

    return request.paged(await to_thread(work))


@at_store.of(commands.ShowCapability)
async def show(request: commands.ShowCapability, call: Call) -> CapabilityDetail:
    return await to_thread(_described, request.id, None, call.around.folders)


@at_store.of(commands.SkillInfo)
async def skill_info(request: commands.SkillInfo, call: Call) -> CapabilityDetail:
    def work() -> CapabilityDetail:
        if not request.skill_path:
            return _described(_needed(request.skill_name, "skill_name", "skill_path"), "skill", call.around.folders)
        found = finding.skill_at(call.caller.path(request.skill_path))
        skill = read_skill(found.path)
        about = {key: skill.about.get(key, "") for key in ("description", "version")}
        fields = {"id": found.path, "name": found.name, "path": found.path, "checksum": skill.checksum, **about}
        return CapabilityDetail.model_validate(
            {"kind": "skill", "format": FORMATS["skill"], "files": sorted(skill.files), **fields}
        )

    return await to_thread(work)


@at_store.of(commands.ImportCapability)
async def import_capability(request: commands.ImportCapability, call: Call) -> Imported:
    def work() -> Imported:
        if request.path:
            found = finding.skill_at(call.caller.path(request.path), request.name)
        else:
            name, origin = _needed(request.name, "name", "path"), request.runtime and _origin(request.runtime)
            found = importing.the_one(call.around.folders, call.caller.env, name, origin, request.kind)
        return importing.import_one(call.around.folders, found, request.on_conflict)

    return await to_thread(work)


@at_store.of(commands.ImportSkill)
async def import_skill(request: commands.ImportSkill, call: Call) -> Change[CapabilityDetail]:
    def work() -> Change[CapabilityDetail]:
        library = Library(folders := call.around.folders)
        if request.skill_path:
            found = finding.skill_at(call.caller.path(request.skill_path), request.skill_name)
        else:
            name = _needed(request.skill_name, "skill_name", "skill_path")
            found = importing.the_one(folders, call.caller.env, name, None, "skill")
        before = (held := library.read().find(found.name, "skill")) and _detail(held, folders)
        imported = importing.import_one(folders, found, request.on_conflict)
        return Change[CapabilityDetail](before=before, after=_detail(library.read().get(imported.id), folders))

    return await to_thread(work)


@at_store.of(commands.Bootstrap)
async def bootstrap(request: commands.Bootstrap, call: Call) -> Bootstrapped:
    folders, origin, replace = call.around.folders, _origin(request.runtime), request.on_conflict == "overwrite"
    return await to_thread(importing.bootstrap, folders, call.caller.env, origin, request.kind, replace=replace)


@at_store.of(commands.DeleteSkill)
async def delete_skill(request: commands.DeleteSkill, call: Call) -> Change[CapabilityDetail]:
    def work() -> Change[CapabilityDetail]:
        before = _described(request.skill_name, "skill", folders := call.around.folders)
        if before.source == "built_in":
            raise ForedeckError(Code.VALIDATION, f"{before.name} is built in, so it stays.", field="skill_name")
        remove_capability(folders, Library(folders).read().get(before.id), force=request.force)
        return Change[CapabilityDetail](before=before)

    return await to_thread(work)


@at_store.of(commands.ScanSkills)
async def scan(request: commands.ScanSkills, call: Call) -> Page[Candidate]:
    def work() -> list[Candidate]:
        if not os.path.isdir(folder := call.caller.path(request.folder_path)):
            raise ForedeckError(Code.FILE_NOT_FOUND, f"{folder} is not a folder.", field="folder_path")
        shelf = Library(call.around.folders).read()
        return [finding.candidate(found, shelf) for found in finding.skills_under(folder, "external")]

    return request.paged(await to_thread(work))


@at_store.of(commands.ListSkillPaths)
async def skill_paths(request: commands.ListSkillPaths, call: Call) -> Page[SkillSource]:
    sources = Sources(folders := call.around.folders)
    own = SkillSource(id="library", kind="library", name="library", path=Library(folders).folder)
    theirs = [
        SkillSource(id=f"{name}:{path}", kind="runtime", name=name, path=path)
        for name in RUNTIMES
        for path in finding.skill_folders(name, call.caller.env)
    ]
    return request.paged([own, *theirs, *await to_thread(lambda: [*sources.external(), sources.market()])])


@at_store.of(commands.ListExternalPaths)
async def external_paths(request: commands.ListExternalPaths, call: Call) -> Page[SkillSource]:
    return request.paged(await to_thread(Sources(call.around.folders).external))


async def change_path(
    request: commands.AddExternalPath | commands.RemoveExternalPath, call: Call
) -> Change[SkillSource]:
    sources, path = Sources(call.around.folders), call.caller.path(request.path)

    def listed() -> SkillSource | None:
        return next((source for source in sources.external() if source.path == path), None)

    def work() -> Change[SkillSource]:
        before = listed()
        if isinstance(request, commands.AddExternalPath):
            sources.add(path, request.name)
        else:
            sources.remove(path)
        return Change[SkillSource](before=before, after=listed())

    return await to_thread(work)


async def switch_market(request: commands.EnableMarket | commands.DisableMarket, call: Call) -> Change[SkillSource]:
    def work() -> Change[SkillSource]:
        before = (sources := Sources(call.around.folders)).market()
        if isinstance(request, commands.DisableMarket):
            sources.disable_market()
        else:
            is_folder = request.url and ":" not in request.url
            sources.enable_market(call.caller.path(request.url or "") if is_folder else request.url, call.caller.env)
        return Change[SkillSource](before=before, after=sources.market())

    return await to_thread(work)


for _command in (commands.AddExternalPath, commands.RemoveExternalPath):
    at_store.of(_command)(change_path)
for _command in (commands.EnableMarket, commands.DisableMarket):
    at_store.of(_command)(switch_market)


def _origin(typed: str) -> str:
    if (name := runtime_name(typed)) in (known := finding.origins()):
        return name
    message = f"Foredeck does not know where {typed} keeps skills and servers. It can look in {', '.join(known)}."
    raise ForedeckError(Code.RUNTIME_NOT_FOUND, message, field="runtime", runtime=typed)


def _needed(value: str | None, field: str, other: str) -> str:
    if value:
        return value
    raise missing(f"Give --{field}, or --{other} for a skill's folder.".replace("_", "-"), field)


def _described(reference: str, kind: Kind | None, folders: Folders) -> CapabilityDetail:
    shelf = Library(folders).read()
    if not shelf.find(reference, kind) and (own := built_in_skill(reference)):
        return own
    return _detail(shelf.get(reference, kind), folders)


def _detail(capability: Capability, folders: Folders) -> CapabilityDetail:
    library = Library(folders)
    detail = CapabilityDetail(**dict(capability), used_by=users_of(folders, capability))
    if capability.kind == "skill":
        folder = library.skill_folder(capability)
        files = [os.path.relpath(os.path.join(at, name), folder) for at, _, names in os.walk(folder) for name in names]
        return detail.model_copy(update={"path": folder, "files": sorted(files)})
    server = library.read().server(capability.id)
    keys = {"env_keys": list(server.env), "header_keys": list(server.headers)}
    return detail.model_copy(update={"runs": finding.what_it_runs(server), **keys})
