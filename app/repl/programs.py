"""Other programs that the REPL runs on its terminal."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from subprocess import DEVNULL

import click

from ...backend.errors import Code, ForedeckError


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


async def run(argv: Sequence[str], env: Mapping[str, str], folder: str | None = None, *, stdin: bool = True) -> int:
    process = await asyncio.create_subprocess_exec(
        *argv, env={**os.environ, **env}, cwd=folder, stdin=None if stdin else DEVNULL
    )
    try:
        return await process.wait()
    finally:
        if process.returncode is None:
            process.terminate()
