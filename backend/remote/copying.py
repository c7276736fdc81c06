"""Files that cross a link. The path on this machine comes from the person's request, and never from a reply."""

import asyncio
import os
import tempfile
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO

from ..adapter.base import Backend
from ..background import finish_in_thread
from ..caller import Caller
from ..commands.files import Download, LocateFile, Upload
from ..commands.history import Exported, ExportSession
from ..errors import ForedeckError
from ..model.files import Copied
from ..paths import shown
from ..workspace.confine import callers_file, require
from ..workspace.transfer import named_in, new_file
from .calls import BYTES, MODE, Garbled, outcome, outcome_after, purpose
from .channels import CHUNK, Channel, Switchboard

# The near end.


async def cross(board: Switchboard, request: Upload | Download | ExportSession, caller: Caller) -> Copied | Exported:
    if isinstance(request, Upload):
        return await _upload(board, request, caller)
    return await (
        _download(board, request, caller) if isinstance(request, Download) else _export(board, request, caller)
    )


async def _upload(board: Switchboard, request: Upload, caller: Caller) -> Copied:
    require(source := callers_file(caller, request.source, "source"), folder=False, field="source")
    named = request.model_copy(update={"source": os.path.basename(request.source)})
    with open(source, "rb") as file, board.open(purpose(named)) as channel:
        with suppress(ConnectionError):  # The reply says why no more was wanted.
            await _send(file, channel)
            await channel.write_eof()
        try:
            copied: Copied = await outcome(channel, request)
        except ForedeckError as error:
            raise _without_say_in(error, "source") from None
    return copied.model_copy(update={"source": shown(source)})


async def _download(board: Switchboard, request: Download, caller: Caller) -> Copied:
    target = named_in(request.target, callers_file(caller, request.target, "target"), request.path)
    copied: Copied = await _fetch(board, request.model_copy(update={"target": "."}), target)
    return copied.model_copy(update={"path": shown(target)})


async def _export(board: Switchboard, request: ExportSession, caller: Caller) -> Exported:
    target = callers_file(caller, request.output or "", "output")
    exported: Exported = await _fetch(board, request.model_copy(update={"output": os.path.basename(target)}), target)
    return exported.model_copy(update={"path": shown(target)})


async def _fetch(board: Switchboard, request: Download | ExportSession, target: str) -> Any:
    with ExitStack() as closing:
        channel = closing.enter_context(board.open(purpose(request)))
        draft = _Draft(closing, target, overwrite=request.overwrite)
        try:
            result = await outcome_after(channel, request, draft.hear)
        except ForedeckError as error:
            if draft.has_failed:
                raise
            raise _without_say_in(error, "path", "target", "output", "overwrite") from None
        await draft.finish()
        return result


def _without_say_in(error: ForedeckError, *fields: str) -> ForedeckError:
    """A front end mends a failure by filling in the field that it names, from choices that it lists."""
    if error.details.get("field") in fields:
        del error.details["field"]
    return error


# The far end.


async def take_upload(channel: Channel, request: Upload, backend: Backend) -> Copied:
    target = await _locate(request, backend, request.source)
    with ExitStack() as closing:
        draft = _Draft(closing, target, overwrite=request.overwrite)
        while message := await channel.read():
            await draft.hear(message[:1], message[1:])
        return Copied(source=request.source, path=shown(target), size=await draft.finish())


async def give_download(channel: Channel, request: Download, backend: Backend) -> Copied:
    require(source := await _locate(request, backend), folder=False)
    with open(source, "rb") as file:
        return Copied(source=shown(source), path=request.target, size=await _send(file, channel))


async def give_export(channel: Channel, request: ExportSession, backend: Backend) -> Exported:
    with tempfile.TemporaryDirectory(prefix="foredeck-") as folder:
        path = os.path.join(folder, request.output or "export")
        exported = await backend.call(request.model_copy(update={"output": path}))
        with open(path, "rb") as file:
            await _send(file, channel)
    return exported


async def _locate(request: Upload | Download, backend: Backend, name: str | None = None) -> str:
    where = LocateFile(path=request.path, name=name, workspace=request.workspace, session=request.session)
    return os.fsdecode(bytes.fromhex((await backend.call(where)).hex_path))


# Both ends.


async def _send(file: BinaryIO, channel: Channel) -> int:
    await channel.write(MODE + (os.fstat(file.fileno()).st_mode & 0o777).to_bytes(2))
    while data := await finish_in_thread(file.read, 4 * CHUNK):
        for start in range(0, len(data), CHUNK):
            await channel.write(BYTES + data[start : start + CHUNK])
    return file.tell()


class _Draft:
    """A file that is begun when its first message comes, and gets its name if `closing` ends well."""

    def __init__(self, closing: ExitStack, path: str, *, overwrite: bool) -> None:
        self.has_failed = False
        self._closing = closing
        self._new_file = new_file(path, overwrite=overwrite)
        self._file: BinaryIO | None = None
        self._mode = 0o600

    async def hear(self, kind: bytes, body: bytes) -> None:
        if kind == MODE and not self._file:
            self.has_failed = True
            self._file, self._mode = self._closing.enter_context(self._new_file), int.from_bytes(body[:2]) & 0o777
            self.has_failed = False
        elif kind == BYTES and self._file:
            self._file.write(body)
        else:
            raise Garbled

    async def finish(self) -> int:
        """Its size. The wait for the disk is here, off the event loop."""
        if not self._file:
            raise Garbled
        self._file.flush()
        os.fchmod(self._file.fileno(), self._mode)
        await asyncio.to_thread(os.fsync, self._file.fileno())
        return self._file.tell()
