"""Gets one distribution into an empty folder."""

import asyncio
import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from threading import Event
from time import monotonic
from typing import Any, NamedTuple, Protocol

from ..commands.acp_registry import Distribution
from ..errors import Code, ForedeckError
from ..model.safe_text import output_text
from ..processes.children import Children
from ..runtimes.launch import find_program
from .entries import TOOLS, package_name
from .unpack import BadArchive, unpack

MOST_BYTES = 1 << 30

_TOOL_SECONDS = 1800
_REPORT_SECONDS = 0.1
_OUTPUT_TAIL = 4000


class Report(Protocol):
    async def __call__(self, text: str, done: int | None = None, total: int | None = None) -> None: ...


class Fetched(NamedTuple):
    program: str
    """Relative to the folder."""
    sha256: str | None = None


@dataclass(frozen=True)
class Fetch:
    name: str
    distribution: Distribution
    folder: str
    children: Children
    report: Report
    env: Mapping[str, str] = field(repr=False)

    async def run(self) -> Fetched:
        return await {"binary": self._archive, "npx": self._from_npm, "uvx": self._from_pypi}[self.distribution.kind]()

    async def _archive(self) -> Fetched:
        saved, files = os.path.join(self.folder, "download"), os.path.join(self.folder, "files")
        want, got = self.distribution.sha256, await self._download(saved)
        if want and got != want:
            message = f"The download of {self.name} does not have the registry's checksum. It was not unpacked or run."
            raise ForedeckError(
                Code.PACKAGE_CHECKSUM_MISMATCH, message, file=self.distribution.source, want=want, got=got
            )
        await self.report(f"Unpacking {self.name}")
        os.mkdir(files, 0o700)
        stop = Event()
        unpacking = asyncio.ensure_future(
            asyncio.to_thread(unpack, saved, files, self.distribution.program or "", stop)
        )
        try:
            program = await asyncio.shield(unpacking)
        except BadArchive as error:
            raise self._failure(f"The download cannot be unpacked: {error}.") from None
        finally:
            stop.set()  # After a cancel, nothing may be written once the folder has been removed.
            await asyncio.gather(unpacking, return_exceptions=True)
        os.unlink(saved)
        return Fetched(os.path.join("files", program), got)

    async def _download(self, path: str) -> str:
        from .web import Unreachable, download

        digest, text, reported_at = hashlib.sha256(), f"Downloading {self.name}", 0.0
        await self.report(text)
        try:
            async with download(self.distribution.source, self.env, MOST_BYTES) as body:
                with await asyncio.to_thread(open, path, "xb") as file:
                    async for chunk in body.chunks:
                        digest.update(chunk)
                        await asyncio.to_thread(file.write, chunk)
                        if monotonic() - reported_at > _REPORT_SECONDS:
                            reported_at = monotonic()
                            await self.report(
                                text if body.size else f"{text} ({file.tell() >> 20} MiB)", file.tell(), body.size
                            )
        except Unreachable as error:
            raise self._failure(f"Its download could not be fetched. {error}") from None
        return digest.hexdigest()

    async def _from_npm(self) -> Fetched:
        """Once, and not through npx at each start, which takes a second longer and may go to the network."""
        await self._tool(("install", "--prefix", self.folder, "--global=false", "--no-audit", "--no-fund"), {})
        name = package_name(self.distribution) or ""
        try:
            programs: Any = json.loads(Path(self.folder, "node_modules", name, "package.json").read_bytes())["bin"]
        except (OSError, ValueError, LookupError, TypeError):
            programs = {}
        short = name.rpartition("/")[2]
        return self._choose("node_modules/.bin", {short: programs} if isinstance(programs, str) else programs, short)

    async def _from_pypi(self) -> Fetched:
        links = Path(self.folder, "bin")
        await self._tool(("tool", "install"), {"UV_TOOL_DIR": f"{self.folder}/tools", "UV_TOOL_BIN_DIR": str(links)})
        return self._choose("bin", {link.name: link for link in links.glob("*")}, package_name(self.distribution) or "")

    def _choose(self, folder: str, programs: Mapping[str, object], package: str) -> Fetched:
        """The one that is named as the package is, or else the only one."""
        if package not in programs and len(set(map(str, programs.values()))) != 1:
            has = f"several programs ({', '.join(programs)}) and none of its name" if programs else "no program"
            raise self._failure(f"{self.distribution.source} has {has}.")
        return Fetched(os.path.join(folder, package if package in programs else os.path.basename(next(iter(programs)))))

    async def _tool(self, args: Sequence[str], env: Mapping[str, str]) -> None:
        """In our own folder, so that no workspace's configuration decides where packages come from."""
        tool, package, output = TOOLS[self.distribution.kind], self.distribution.source, b""
        await self.report(f"Installing {package} with {tool}")
        argv = (find_program(tool, self.env) or tool, *args, package)
        child = await self.children.spawn(argv, self.folder, {**self.env, **env}, converse=False)

        async def listen() -> None:
            nonlocal output
            while data := await child.stdout.read(1 << 16):
                output = (output + data)[-_OUTPUT_TAIL:]

        listening = asyncio.create_task(listen())
        try:
            await asyncio.wait_for(child.exited.wait(), _TOOL_SECONDS)
            await asyncio.wait([listening], timeout=1)  # A process that it left may hold the pipe.
        except TimeoutError:
            raise self._failure(f"{tool} took more than {_TOOL_SECONDS // 60} minutes.") from None
        finally:
            listening.cancel()
            await child.stop()
        if child.returncode:
            said = output_text(output.decode(errors="replace")).strip()
            gist = shorten(" ".join(said.splitlines()[-8:]), 300, placeholder=" …")
            raise self._failure(f"{tool} exited with code {child.returncode}: {gist}", output=said)

    def _failure(self, why: str, **details: str) -> ForedeckError:
        return ForedeckError(Code.INSTALL_FAILED, f"{self.name} was not installed. {why}", **details)
