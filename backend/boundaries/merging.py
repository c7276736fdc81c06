"""Carries a change on disk back into the agent. Everything is worked out before anything is changed."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from ..agents.equipment import give_server, give_skill, take_away
from ..agents.store import Agents
from ..checkpoints.merge import Overlap, merge
from ..errors import ForedeckError
from ..files import write_atomically
from ..folders import Folders
from ..library.skills import File, Skill, read_skill
from ..model.library import McpServer
from ..paths import is_within, shown
from ..runtimes.dialects import to_server
from ..workspace.diffs import changed_spans, split_lines
from .boundary import Boundary
from .loadout import Loadout, Passage, plain
from .parts import Part
from .showing import skill_files

Step = Callable[[], object]

_MOST_BYTES = 1 << 20


class Conflict(Exception):
    """Both sides changed the same thing. Its text says where."""


class Unmappable(Exception):
    """The agent has no place for the change. Its text says why."""


class Merge:
    def __init__(self, boundary: Boundary, folders: Folders) -> None:
        self.notes: list[str] = []
        self._boundary, self._loadout, self._folders = boundary, boundary.loadout, folders
        self._agent = boundary.agent.name

    def plan(self, part: Part) -> Step:
        if part.wanted != part.written and None in (part.written, part.on_disk, part.wanted):
            raise Conflict(part.reason)
        return {"instructions": self._instructions, "skill": self._skill, "mcp": self._server}[part.kind](part)

    def _instructions(self, part: Part) -> Step:
        if shown(part.on_disk) != part.on_disk:
            raise Unmappable("It is not UTF-8 text")
        if len(part.on_disk.encode()) > max(_MOST_BYTES, len(part.written.encode())):
            raise Unmappable(f"It has grown past {_MOST_BYTES >> 20} MiB")
        merged = _lines("the text", *(text.encode() for text in (part.written, part.on_disk, part.wanted))).decode()
        changed = [
            new for old, new in zip(self._loadout.passages, _spread(self._loadout, merged), strict=True) if new != old
        ]
        return lambda: self._save(changed)

    def _save(self, passages: list[Passage]) -> None:
        agents = Agents(self._folders)
        texts = {passage.field: passage.text.rstrip("\n") for passage in passages if not passage.file}
        moved = {passage.file: self._save_file(agents, passage) for passage in passages if passage.file}
        files = [moved.get(file, file) for file in self._loadout.agent.instructions.files]
        agents.edit(
            self._agent,
            lambda agent: agent.model_copy(
                update={"instructions": agent.instructions.model_copy(update={**texts, "files": files})}
            ),
        )

    def _save_file(self, agents: Agents, passage: Passage) -> str:
        """A file that is not this agent's alone is left as it is, and the agent gets a copy."""
        file, path = passage.file, os.path.realpath(agents.instruction_path(passage.file))
        others = (other for agent in agents.all()[0] if agent.name != self._agent for other in agent.instructions.files)
        shared = {os.path.realpath(agents.instruction_path(other)) for other in others}
        if path in shared or not is_within(path, os.path.realpath(agents.folder)):
            file = os.path.join("files", f"{self._agent}-{os.urandom(3).hex()}-{os.path.basename(path)}")
            self.notes.append(f"{path} is unchanged; {self._agent} now has its own copy, {file}.")
        write_atomically(agents.instruction_path(file), passage.text.encode())
        return file

    def _skill(self, part: Part) -> Step:
        packed = self._loadout.skills[part.name]
        if part.on_disk is None:
            if packed.is_built_in:
                raise Unmappable("Every agent has this built-in skill")
            return lambda: take_away(self._folders, self._agent, "skill", part.name)
        try:
            on_disk = read_skill(part.path).files
        except ForedeckError as error:
            raise Unmappable(error.message.removesuffix(".")) from None
        written, wanted = skill_files(self._boundary.original(part.written)), read_skill(packed.folder).files
        files = _each(written, on_disk, wanted, _file)
        return lambda: give_skill(self._folders, self._agent, part.name, Skill(files))

    def _server(self, part: Part) -> Step:
        held, dialect = self._loadout.servers[part.name], self._boundary.home.dialect
        if part.on_disk is None:
            return lambda: take_away(self._folders, self._agent, "mcp", held.name)
        try:
            written, on_disk = (to_server(held.name, entry, dialect) for entry in (part.written, part.on_disk))
        except ForedeckError as error:
            raise Unmappable(error.message.removesuffix(".")) from None
        if unknown := [key for key in on_disk.extra if key not in dialect.extras]:
            raise Unmappable(f"An agent's server cannot carry {', '.join(unknown)}")
        merged = _each(written.model_dump(), on_disk.model_dump(), held.model_dump(), _table)
        return lambda: give_server(self._folders, self._agent, McpServer.model_validate(merged))


def _each(
    written: Mapping[str, Any], on_disk: Mapping[str, Any], wanted: Mapping[str, Any], both: Callable[..., Any]
) -> dict[str, Any]:
    """Three-way, key by key. `both` merges a value that each side has changed."""
    merged: dict[str, Any] = {}
    for key in {**wanted, **on_disk}:
        before, theirs, ours = written.get(key), on_disk.get(key), wanted.get(key)
        value = ours if theirs in (before, ours) else theirs if ours == before else both(key, before, theirs, ours)
        if value is not None:
            merged[key] = value
    return merged


def _table(key: str, *sides: Any) -> dict[str, Any]:
    if not all(isinstance(side, dict) for side in sides):
        raise Conflict(f"Both changed {key}")
    return _each(sides[0], sides[1], sides[2], _table)


def _file(path: str, written: File | None, on_disk: File | None, wanted: File | None) -> File:
    if not (written and on_disk and wanted) or b"\0" in written.content:
        raise Conflict(f"Both changed {path}")
    executable = wanted.executable if on_disk.executable == written.executable else on_disk.executable
    return File(_lines(path, written.content, on_disk.content, wanted.content), executable)


def _lines(what: str, written: bytes, on_disk: bytes, wanted: bytes) -> bytes:
    try:
        return merge(written, on_disk, wanted)
    except Overlap as overlap:
        raise Conflict(f"Both changed line {overlap.line} of {what}") from None


def _spread(loadout: Loadout, text: str) -> list[Passage]:
    """The passages that give this text. A new line goes with those that it replaces or follows."""
    passages, owners = loadout.passages, list[int]()
    for place, passage in enumerate(passages):
        if passage.text:  # The blank line between two goes with the second.
            owners += [place] * (len(split_lines(passage.text)) + bool(owners))
    lines, texts = split_lines(text), [""] * len(passages)
    for _, start, end, first, last in changed_spans(split_lines(loadout.instructions), lines):
        for offset, line in enumerate(lines[first:last]):
            if start < end:
                owner = owners[min(start + offset, end - 1)]
            else:
                owner = owners[start - 1] if start else 0
                if start == len(owners) and passages[owner].file:  # What is added at the end needs no file changed.
                    owner = len(passages) - 1
            texts[owner] += line
    return [passage._replace(text=plain(text)) for passage, text in zip(passages, texts, strict=True)]
