"""Other programs that the REPL runs on its terminal."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from subprocess import DEVNULL, PIPE

import click

from ...backend.background import happens
from ...backend.errors import Code, ForedeckError
from ..launcher.terminal import write

_KEPT = 1 << 16
_LAST_OUTPUT_SECONDS = 0.1


async def edit(text: str, extension: str) -> str | None:
    """The text as it was saved in $EDITOR, or None if it was not."""
    try:
        saved = await asyncio.to_thread(click.edit, text.encode(errors="replace"), extension=extension)
    except (click.ClickException, ValueError, OSError) as error:
        raise ForedeckError(Code.IO_FAILURE, f"{error}. Nothing was changed; check $EDITOR.") from None
    try:
        return None if saved is None else saved.decode("utf-8" if text.startswith("\ufeff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise ForedeckError(Code.VALIDATION, "The editor did not save UTF-8 text. Nothing was changed.") from None


async def run(argv: Sequence[str], env: Mapping[str, str]) -> int:
    process = await asyncio.create_subprocess_exec(*argv, env={**os.environ, **env})
    try:
        return await process.wait()
    finally:
        if process.returncode is None:
            process.terminate()


class _Copying(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.kept = bytearray()
        self.exited, self.drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.kept += data
        del self.kept[:-_KEPT]
        write(fd, data)

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run_copying(argv: Sequence[str], folder: str) -> tuple[int, bytes]:
    """Its exit status and the end of its output, which also goes to our own streams."""
    loop = asyncio.get_running_loop()
    process, copying = await loop.subprocess_exec(_Copying, *argv, cwd=folder, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
    try:
        await copying.exited.wait()
        await happens(copying.drained, _LAST_OUTPUT_SECONDS)  # A job that it left in the background holds the pipes.
        return process.get_returncode() or 0, bytes(copying.kept)
    finally:
        process.close()
