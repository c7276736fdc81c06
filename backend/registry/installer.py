"""Installs and removes runtimes. One link decides what is installed, and it moves only when all else has worked."""

import asyncio
import os
import shutil
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..acp.agent import briefly
from ..background import finish_in_thread
from ..commands.acp_registry import Distribution
from ..errors import Code, ForedeckError
from ..files import take_lock
from ..folders import Folders, make_private
from ..model.base import now
from ..processes.children import Children
from ..runtimes.installs import Install, current_folder, installs_folder, record_in
from ..runtimes.launch import plan_program
from ..runtimes.listed import our_name
from ..runtimes.overrides import Override, overrides_file
from ..runtimes.programs import compose
from .entries import Entry
from .fetching import Fetch, Report


@dataclass(frozen=True)
class Installer:
    folders: Folders
    children: Children
    report: Report
    is_running: Callable[[str], bool]
    """Whether a session's process of that runtime is up, and so may still read its files."""
    start_seconds: float
    env: Mapping[str, str] = field(repr=False)

    async def install(self, entry: Entry, distribution: Distribution) -> Install:
        name = our_name(entry.id)
        async with self._turn():
            # It is never moved afterwards: a Python environment holds its own path.
            label = f"{entry.version}-{os.urandom(3).hex()}"
            folder = make_private(os.path.join(installs_folder(self.folders), name, label))
            try:
                fetched = await Fetch(name, distribution, folder, self.children, self.report, self.env).run()
                install = Install(
                    **distribution.model_dump() | fetched._asdict(),
                    id=entry.id,
                    title=entry.name,
                    version=entry.version or "",
                    installed_at=now(),
                )
                await self._try(name, install, folder)
                await finish_in_thread(self._make_current, name, install, folder)
            finally:
                if os.path.realpath(current_folder(name, self.folders)) != os.path.realpath(folder):
                    await finish_in_thread(shutil.rmtree, folder, ignore_errors=True)
        return install

    async def uninstall(self, name: str) -> None:
        async with self._turn():
            if self.is_running(name):
                message = f"A session is running {name}. Stop it first."
                raise ForedeckError(Code.SESSION_BUSY, message, runtime=name, suggested_command="foredeck session list")
            Path(current_folder(name, self.folders)).unlink(missing_ok=True)

    async def _try(self, name: str, install: Install, folder: str) -> None:
        """In its own folder: in a project, an agent would start that project's servers."""
        await self.report(f"Starting {name} to check it")
        program = compose(
            name, Override(env=overrides_file(self.folders).read().get(name, Override()).env), install, folder
        )
        assert program
        try:
            async with briefly(
                plan_program(program, folder, self.env, self.folders), self.children, self.start_seconds
            ):
                pass
        except ForedeckError as error:
            message = f"{name} {install.version} was not installed, as it does not start. {error.message}"
            raise ForedeckError(Code.INSTALL_FAILED, message, runtime=name, cause=error.code.value) from None

    def _make_current(self, name: str, install: Install, folder: str) -> None:
        with record_in(folder).edit() as document:
            document.update(install.model_dump(exclude_none=True))
        os.symlink(os.path.basename(folder), link := f"{folder}.link")
        os.replace(link, current_folder(name, self.folders))

    @asynccontextmanager
    async def _turn(self) -> AsyncGenerator[None]:
        """One at a time, across processes. Each clears what it, or one that was killed, has left."""
        path = os.path.join(self.folders.data, "runtimes.lock")
        while not (lock := take_lock(path)):
            await self.report("Waiting for another install")
            await asyncio.sleep(0.2)
        with lock:
            try:
                yield
            finally:
                homes = Path(installs_folder(self.folders)).glob("*")
                await finish_in_thread(_sweep, [home for home in homes if not self.is_running(home.name)])


def _sweep(homes: list[Path]) -> None:
    for home in homes:
        current = home / "current"
        for path in home.glob("[0-9]*-" + "[0-9a-f]" * 6 + "*"):
            if path.is_symlink():
                path.unlink()
            elif path.resolve() != current.resolve():
                shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            home.rmdir()
