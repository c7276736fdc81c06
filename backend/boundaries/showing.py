"""Drift as a person reads it. No diff holds a secret."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ..errors import ForedeckError
from ..library.skills import File, read_skill
from ..model.boundaries import Drift, DriftEntry
from ..model.proposals import FileDiff
from ..model.server_secrets import HIDDEN, shown_args
from ..paths import shown
from ..redaction import scrub
from ..workspace.diffs import Edit, unified
from .boundary import Boundary
from .parts import Part, digest_of

_MOST_PATCH = 20_000
_MOST_FILES = 50


def drift_of(boundary: Boundary) -> Drift:
    agent, runtime, parts = boundary.agent.name, boundary.runtime.name, boundary.drifted
    return Drift(
        id=f"{agent}/{runtime}",
        agent=agent,
        runtime=runtime,
        state_dir=boundary.folder,
        entries=[entry_of(boundary, part) for part in parts],
        digest=digest_of(parts),
    )


def entry_of(boundary: Boundary, part: Part, reason: str | None = None) -> DriftEntry:
    if part.kind == "skill":
        wanted = boundary.loadout.skills.get(part.name)
        folders = (part.written and boundary.original(part.written), part.path, wanted and wanted.folder)
        written, *sides = map(skill_files, folders)
        diffs, agent_diffs = (_skill_diffs(part.name, written, side) for side in sides)
    elif part.kind == "mcp":
        before = _server_lines(part.written, part.written)
        sides = (_server_lines(side, part.written) for side in (part.on_disk, part.wanted))
        diffs, agent_diffs = (_diff(part.field, before, side) for side in sides)
    else:
        diffs, agent_diffs = (_diff(part.field, part.written, shown(side)) for side in (part.on_disk, part.wanted))
    return DriftEntry(
        path=part.path,
        field=part.field,
        reason=reason or part.reason,
        kept=part.fingerprint in boundary.kept,
        diffs=diffs,
        agent_diffs=agent_diffs,
    )


def skill_files(folder: str | None) -> Mapping[str, File]:
    """None at all, if it is missing or no longer a skill."""
    try:
        return read_skill(folder).files if folder else {}
    except (ForedeckError, OSError):
        return {}


def _skill_diffs(name: str, old: Mapping[str, File], new: Mapping[str, File]) -> list[FileDiff]:
    def text(file: File | None) -> str:
        if not file:
            return ""
        content = file.content
        body = f"({len(content):,} bytes, not text)\n" if b"\0" in content else content.decode(errors="replace")
        return "(executable)\n" * file.executable + body

    changed = [path for path in sorted({*old, *new}) if old.get(path) != new.get(path)]
    pairs = ((f"{name}/{path}", text(old.get(path)), text(new.get(path))) for path in changed[:_MOST_FILES])
    diffs = [diff for path, *sides in pairs for diff in _diff(path, *sides) or [_unseen(path)]]
    return diffs + [_unseen(f"and {len(changed) - _MOST_FILES} more files")] * (len(changed) > _MOST_FILES)


def _unseen(path: str) -> FileDiff:
    return FileDiff(path=path, patch="", added=0, removed=0)


def _diff(path: str, old: str, new: str) -> list[FileDiff]:
    if old == new:
        return []
    patch, added, removed = unified(Edit(path, old, new, whole=True))
    if len(patch) > _MOST_PATCH:
        patch = patch[:_MOST_PATCH].rpartition("\n")[0] + "\n… the rest is too long to show\n"
    return [FileDiff(path=path, patch=_masked(patch), added=added, removed=removed, created=not old)]


def _masked(patch: str) -> str:
    """A secret that was just typed in is known to no store, so it goes by its name or its look."""
    lines = scrub(patch).split("\n")
    return "\n".join(line[:1] + shown_args([line[1:]])[0] for line in lines)


def _server_lines(entry: Any, written: Any) -> str:
    before = {key: value for key, value, _ in _flat(written)}
    lines: list[str] = []
    for key, value, safe in _flat(entry):
        is_new_secret = safe != value and before.get(key, value) != value
        lines.append(f"{key} = {json.dumps(safe, default=str, ensure_ascii=False)}{' (changed)' * is_new_secret}\n")
    return "".join(sorted(lines))


def _flat(entry: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each key with its value, and with what may be shown of that."""
    for key, value in cast("dict[str, Any]", entry).items() if isinstance(entry, dict) else ():
        if isinstance(value, dict):
            yield from ((f"{key}.{name}", inner, HIDDEN) for name, inner in cast("dict[str, Any]", value).items())
        elif isinstance(value, list):
            yield key, value, shown_args(list(map(str, cast("list[Any]", value))))
        elif isinstance(value, str):
            yield key, value, shown_args([f"--{key}", value])[1]
        else:
            yield key, value, value
