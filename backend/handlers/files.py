import asyncio
import os
from fnmatch import fnmatchcase

from ..commands.files import (
    Browse,
    Download,
    InWorkspace,
    ListCode,
    Located,
    LocateFile,
    MakeFolder,
    ReadCode,
    SearchCode,
    Upload,
)
from ..errors import Code, ForedeckError
from ..model.base import Page
from ..model.files import CodeMatches, Copied, Entry, FileText
from ..paths import shown
from ..workspace import listing, transfer
from ..workspace.confine import callers_file, confined, require
from ..workspace.grep import grep
from ..workspace.reading import read_lines
from .call import Call, at_store


@at_store.of(Browse)
async def browse(request: Browse, call: Call) -> Page[Entry]:
    workspace = _workspace(request, call)
    require(folder := confined(workspace, request.path), folder=True)
    found = await asyncio.to_thread(listing.entries, workspace, folder, call.caller.env)
    return request.paged([entry for entry in found if request.all or not entry.ignored])


@at_store.of(MakeFolder)
async def make_folder(request: MakeFolder, call: Call) -> Entry:
    workspace = _workspace(request, call)
    try:
        os.makedirs(folder := confined(workspace, request.path), exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise ForedeckError(Code.FILE_EXISTS, f"A file is in the way of {request.path}.", field="path") from None
    return listing.entry(workspace, folder)


@at_store.of(ReadCode)
async def read(request: ReadCode, call: Call) -> FileText:
    workspace = _workspace(request, call)
    require(path := confined(workspace, request.path), folder=False)
    return await asyncio.to_thread(read_lines, path, listing.relative(workspace, path), request.line, request.lines)


@at_store.of(ListCode)
async def list_code(request: ListCode, call: Call) -> Page[Entry]:
    workspace = _workspace(request, call)
    require(folder := confined(workspace, request.path), folder=True)

    def is_wanted(path: str) -> bool:
        names = (os.path.basename(path), listing.relative(workspace, path))
        return not request.glob or any(fnmatchcase(name, request.glob) for name in names)

    def page() -> Page[Entry]:
        paths = (os.path.join(folder, name) for name in listing.kept_files(workspace, folder, call.caller.env))
        found = sorted(path.rstrip("/") for path in paths if is_wanted(path) and os.path.lexists(path))
        size = request.page_size or len(found)
        items = [listing.entry(workspace, path) for path in found[(request.page - 1) * size : request.page * size]]
        return Page[Entry](items=items, total=len(found), page=request.page, page_size=request.page_size)

    return await asyncio.to_thread(page)


@at_store.of(SearchCode)
async def search(request: SearchCode, call: Call) -> CodeMatches:
    workspace = _workspace(request, call)
    path = confined(workspace, request.path)
    require(path, folder=os.path.isdir(path))
    return await asyncio.to_thread(grep, workspace, path, request, call.caller.env)


@at_store.of(Upload)
async def upload(request: Upload, call: Call) -> Copied:
    workspace = _workspace(request, call)
    require(source := callers_file(call.caller, request.source, "source"), folder=False, field="source")
    return await _copy(source, _place_for(request.source, request.path, workspace), overwrite=request.overwrite)


@at_store.of(Download)
async def download(request: Download, call: Call) -> Copied:
    require(source := confined(_workspace(request, call), request.path), folder=False)
    target = transfer.named_in(request.target, callers_file(call.caller, request.target, "target"), request.path)
    return await _copy(source, target, overwrite=request.overwrite)


@at_store.of(LocateFile)
async def locate(request: LocateFile, call: Call) -> Located:
    workspace, typed = _workspace(request, call), request.path
    path = confined(workspace, typed) if request.name is None else _place_for(request.name, typed, workspace)
    return Located(hex_path=os.fsencode(path).hex())


def _workspace(request: InWorkspace, call: Call) -> str:
    if request.session is not None and request.workspace is None:
        return os.path.realpath(call.session(request.session).record.workspace)
    return call.workspace(request.workspace)


def _place_for(source: str, typed: str, workspace: str) -> str:
    return confined(workspace, transfer.named_in(typed, confined(workspace, typed), source))


async def _copy(source: str, target: str, *, overwrite: bool) -> Copied:
    size = await asyncio.to_thread(transfer.copy, source, target, overwrite=overwrite)
    return Copied(source=shown(source), path=shown(target), size=size)
