import os
from asyncio import to_thread

from ..agents.store import Agents
from ..commands.packages import (
    ExportPackage,
    InspectPackage,
    InstallPackage,
    ListPackages,
    ShowPackage,
    UninstallPackage,
)
from ..errors import needs_overwrite, needs_yes
from ..model.base import Page
from ..model.library import Kind
from ..model.packages import Exported, Installed, PackageDetail, PackageSummary, Uninstalled
from ..packages.exporting import export
from ..packages.installed import Receipts
from ..packages.installing import Installation
from ..packages.reading import read_package
from ..runtimes.programs import runtime_names
from .call import Call, at_store


@at_store.of(ExportPackage)
async def export_package(request: ExportPackage, call: Call) -> Exported:
    def work() -> Exported:
        name, path = Agents(call.around.folders).get(request.agent).name, call.caller.path(request.output)
        if os.path.isdir(path) or request.output.endswith("/"):
            path = os.path.join(path, f"{name}.avm.zip")
        if os.path.lexists(path) and not request.overwrite:
            raise needs_overwrite(path)
        left_out: dict[Kind, bool] = {"skill": request.no_skills, "mcp": request.no_mcp}
        return export(name, path, {kind for kind, is_out in left_out.items() if not is_out}, call.around.folders)

    return await to_thread(work)


@at_store.of(InspectPackage)
async def inspect(request: InspectPackage, call: Call) -> PackageDetail:
    package = await to_thread(read_package, call.caller.path(request.file))
    return await to_thread(lambda: package.detail(runtime_names(call.around.folders)))


@at_store.of(InstallPackage)
async def install(request: InstallPackage, call: Call) -> Installed:
    package, folders = await to_thread(read_package, call.caller.path(request.file)), call.around.folders
    installation = await to_thread(Installation, package, request.on_conflict, folders)
    return await to_thread(installation.run, agreed=request.yes, seen=request.seen)


@at_store.of(ListPackages)
async def list_packages(request: ListPackages, call: Call) -> Page[PackageSummary]:
    return request.paged(await to_thread(Receipts(call.around.folders).summaries))


@at_store.of(ShowPackage)
async def show(request: ShowPackage, call: Call) -> PackageDetail:
    return (await to_thread(Receipts(call.around.folders).get, request.name)).detail


@at_store.of(UninstallPackage)
async def uninstall(request: UninstallPackage, call: Call) -> Uninstalled:
    done = await to_thread(Receipts(call.around.folders).uninstall, request.name, preview=not request.yes)
    if request.yes:
        return done
    raise needs_yes(f"Uninstalling {request.name} deletes {', '.join(done.removed) or 'nothing'}.")
