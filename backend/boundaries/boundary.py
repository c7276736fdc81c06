"""A named agent's home for one runtime: what is in it, and writing only what is ours."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from ..config.records import Records
from ..errors import Code, ForedeckError
from ..files import write_atomically
from ..folders import Folders, make_private
from ..library.skills import read_skill
from ..model.base import Model, now
from ..runtimes.catalogue import Runtime
from ..runtimes.dialects import to_server
from ..runtimes.settings_files import read_entries
from ..workspace.diffs import MAX_FILE, read_file
from . import keys
from .loadout import Loadout, plain
from .parts import Part
from .places import boundaries_folder
from .routes import Routes

_LEDGER = "written"
_LOST_LEDGER = "Move it aside; all that differs from the agent then counts as changed by hand."


class _Ledger(Model):
    written: dict[str, dict[str, Any]] = {}
    """The value of each part as Foredeck last wrote it, by kind and name."""
    stamps: dict[str, str] = {}
    """By skill. While its folder has this stamp, it is as it was written and need not be read."""
    kept: list[str] = []


class Boundary:
    """As of the moment when it is made. Its methods block, and those that write need the agent's lock."""

    def __init__(self, loadout: Loadout, runtime: Runtime, folders: Folders) -> None:
        assert runtime.home
        self.loadout, self.runtime, self.home = loadout, runtime, runtime.home
        self.agent = loadout.agent
        self.folder = boundaries_folder(folders, self.agent.uid, runtime.name)
        self.env = self.home.moved_to(self.folder)
        self.places = self.home.places(self.env)
        self.routes = Routes.of(loadout, self.home.dialect, folders)
        self._own = os.path.join(self.folder, ".foredeck")
        self._records = Records(self._own, _Ledger)
        self._ledger = self._records.require_sound(_LEDGER, _LOST_LEDGER) or _Ledger()
        self._stamps = dict(self._ledger.stamps)
        self.parts = self._read_parts()

    @property
    def kept(self) -> list[str]:
        return self._ledger.kept

    def _read_parts(self) -> list[Part]:
        written, places = self._ledger.written, self.places
        if (content := read_file(places.instructions)) is None and os.path.exists(places.instructions):
            message = f"{places.instructions} is not a readable file of at most {MAX_FILE >> 20} MiB."
            raise ForedeckError(Code.CONFIG_INVALID, message, path=places.instructions)
        text = plain((content or b"").decode(errors="surrogateescape"))
        before = written.get("instructions", {}).get("", "")
        parts = [Part("instructions", "", places.instructions, before, text, self.loadout.instructions)]
        before, skills = written.get("skill", {}), {name: s.checksum for name, s in self.loadout.skills.items()}
        for name in skills | before:
            folder = os.path.join(places.skills, name)
            on_disk = self._checksum(name, folder, before.get(name))
            parts.append(Part("skill", name, folder, before.get(name), on_disk, skills.get(name)))
        before, servers = written.get("mcp", {}), self.routes.written
        entries = read_entries(places.servers, self.home.servers_key) if before or servers else {}
        for name in servers | before:
            on_disk = self._respelt(entries.get(name), before.get(name), servers.get(name))
            parts.append(Part("mcp", name, places.servers, before.get(name), on_disk, servers.get(name)))
        return parts

    @property
    def drifted(self) -> list[Part]:
        return [part for part in self.parts if part.has_drifted]

    def original(self, checksum: str) -> str:
        """A copy of a skill as it was written. The library drops one that is replaced."""
        return os.path.join(self._own, "skills", checksum)

    def write(
        self, settings: Mapping[keys.Key, Any], overwriting: Collection[Part] = (), keeping: Iterable[Part] = ()
    ) -> None:
        """All that is due. Drift is left alone, unless it is among `overwriting`."""
        due = [part for part in self.parts if part.is_due or (part.has_drifted and part in overwriting)]
        for folder in self.env.values():
            make_private(folder)
        servers = {(self.home.servers_key, part.name): part.wanted for part in due if part.kind == "mcp"}
        keys.set_keys(self.places.servers, {**settings, **servers})
        for part in due:
            if part.kind == "instructions":
                _replace(part.path, part.wanted.encode())
            elif part.kind == "skill":
                self._replace_skill(part)
        left = [part for part in self.drifted if part not in overwriting]
        self._record(left, {*self.kept, *(part.fingerprint for part in keeping)})

    def back_up(self, parts: list[Part]) -> str:
        """Of the servers' file only our entries are copied: the rest can be about a login."""
        backup = self._new_backup()
        for part in parts:
            copy = os.path.join(backup, os.path.relpath(part.path, self.folder))
            if part.kind == "mcp":
                keys.set_keys(copy, {(self.home.servers_key, part.name): part.on_disk})
            elif os.path.isdir(part.path):
                shutil.copytree(part.path, copy, symlinks=True)
            elif os.path.isfile(part.path):
                write_atomically(copy, read_file(part.path) or b"")
        return backup

    def _new_backup(self) -> str:
        backups = make_private(os.path.join(os.path.dirname(self.folder), "backups"))
        return tempfile.mkdtemp(prefix=f"{now():%Y%m%d-%H%M%S}-{self.runtime.name}-", dir=backups)

    def _respelt(self, entry: Any, *ours: Any) -> Any:
        """One of our own entries, if this one means the same: a runtime may add an empty `env`, or the like."""
        with suppress(ForedeckError):
            meant = to_server("", entry, self.home.dialect)
            return next((own for own in ours if own and to_server("", own, self.home.dialect) == meant), entry)
        return entry

    def _checksum(self, name: str, folder: str, written: str | None) -> str | None:
        if not os.path.lexists(folder):
            return None
        if (stamp := _stamp(folder)) == self._stamps.get(name):
            return written
        try:
            checksum = read_skill(folder).checksum
        except (ForedeckError, OSError):
            return f"unreadable {stamp}"
        if checksum == written:
            self._stamps[name] = stamp
        return checksum

    def _replace_skill(self, part: Part) -> None:
        """Made aside and then moved, so that a running agent never finds half a skill."""
        with tempfile.TemporaryDirectory(dir=make_private(self._own)) as aside:
            old, new = os.path.join(aside, "old"), os.path.join(aside, "new")
            if part.wanted:
                skill = read_skill(self.loadout.skills[part.name].folder)
                skill.write_to(new)
            if os.path.lexists(os.path.join(part.path, ".git")):  # Someone's own, and no part of the checksum.
                old = os.path.join(self._new_backup(), part.name)
            if os.path.lexists(part.path):
                os.rename(part.path, old)
            if part.wanted:
                make_private(self.places.skills)
                os.rename(new, part.path)
                self._stamps[part.name] = _stamp(part.path)

    def _record(self, left: list[Part], kept: set[str]) -> None:
        written, unsettled = dict[str, dict[str, Any]](), {part.field for part in left}
        for part in self.parts:
            if (value := part.written if part.field in unsettled else part.wanted) is not None:
                written.setdefault(part.kind, {})[part.name] = value
            if part.kind == "skill" and part.on_disk == part.wanted != part.written:
                self._stamps.pop(part.name, None)
        skills = written.get("skill", {})
        stamps = {name: stamp for name, stamp in self._stamps.items() if name in skills}
        ledger = _Ledger(written=written, stamps=stamps, kept=sorted(kept & {part.fingerprint for part in left}))
        if ledger != self._ledger:
            self._keep_originals(skills)
            self._records.put(_LEDGER, ledger)

    def _keep_originals(self, skills: dict[str, str]) -> None:
        held = set(os.listdir(make_private(self.original(""))))
        for skill in self.loadout.skills.values():
            if skill.checksum not in held:
                with tempfile.TemporaryDirectory(dir=self._own) as aside:
                    read_skill(skill.folder).write_to(copy := os.path.join(aside, "copy"))
                    os.rename(copy, self.original(skill.checksum))
                held.add(skill.checksum)
        for checksum in held - set(skills.values()):
            shutil.rmtree(self.original(checksum))


def _replace(path: str, content: bytes) -> None:
    """A link is replaced, not followed: it may lead to the user's own file."""
    if os.path.islink(path):
        os.unlink(path)
    write_atomically(path, content)


def _stamp(folder: str) -> str:
    """It changes when any file in the folder does."""
    seen, waiting = list[tuple[str, int, int]](), [folder] * os.path.isdir(folder)
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                status = entry.stat(follow_symlinks=False)
                seen.append((entry.path, status.st_size, status.st_ctime_ns))
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return hashlib.sha256(ascii(sorted(seen)).encode()).hexdigest()[:16]
