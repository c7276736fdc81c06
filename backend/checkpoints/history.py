"""One session's steps: what its turns changed, what of that still stands, and how to take it back."""

from collections.abc import Collection, Iterable
from typing import Literal

from ..errors import Code, ForedeckError
from ..model.changes import ChangedFile, TurnChanges
from ..paths import is_within, shown
from ..store.payloads import INLINE_LIMIT
from ..workspace.diffs import Edit, unified
from .merge import count_hunks, without_hunks
from .restore import File, Wish
from .shadow import LINK, Change, Shadow, Version
from .steps import Step

_MOST_DIFFS = 500

Taken = dict[str, list[int] | None]
"""The hunks of each path, or None for the whole file."""


class History:
    def __init__(self, steps: list[Step]) -> None:
        self.turns = [step for step in steps if step.kind == "turn" and step.ended]
        self._standing: list[tuple[Step, Taken]] = []  # Each undo, with the part of it that has not been redone.
        for step in steps:
            if step.kind == "undo":
                self._standing.append((step, dict(step.taken)))
            elif step.kind == "redo":
                for path in step.taken:
                    undos = (left for undo, left in reversed(self._standing) if undo.turn == step.turn and path in left)
                    next(undos, Taken()).pop(path, None)

    def undone(self, turn: int) -> Taken:
        found: Taken = {}
        for path, hunks in (item for undo, left in self._standing if undo.turn == turn for item in left.items()):
            earlier = found.get(path, [])
            found[path] = None if hunks is None or earlier is None else earlier + hunks
        return found

    def remaining(self, step: Step, paths: Collection[str] = ()) -> list[Change]:
        undone = self.undone(step.turn)
        return [c for c in step.changes if undone.get(c.path, []) is not None and _is_among(c.path, paths)]

    def turn(self, number: int) -> Step:
        if not (step := next((step for step in self.turns if step.turn == number), None)):
            message = f"Turn {number} has no checkpoint: it has not ended, was not covered, or has been pruned."
            raise ForedeckError(Code.NO_CHECKPOINT, message, field="turn")
        return step

    def to_undo(self, number: int | None, paths: Collection[str]) -> tuple[Step, list[Change]]:
        """By default the latest turn that has any of those changes left."""
        for step in reversed(self.turns) if number is None else [self.turn(number)]:
            if changes := self.remaining(step, paths):
                return step, changes
        raise ForedeckError(
            Code.NO_CHECKPOINT, "There is nothing to undo.", suggested_command="foredeck session changes"
        )

    def to_redo(self, number: int | None, paths: Collection[str]) -> tuple[Step, Taken]:
        for undo, left in reversed(self._standing):
            if number in (None, undo.turn) and (taken := {p: h for p, h in left.items() if _is_among(p, paths)}):
                return undo, taken
        raise ForedeckError(Code.NO_CHECKPOINT, "There is nothing to redo.")

    def show(self, step: Step, shadow: Shadow, paths: Collection[str]) -> TurnChanges:
        """It blocks."""
        changes, undone, named = self.remaining(step, paths), self.undone(step.turn), set(step.named)
        contents = shadow.read(side for change in changes[:_MOST_DIFFS] for side in (change.old, change.new))
        files = [
            changed_file(
                change.path, *(side and File(side.mode, contents.get(side.blob, b"")) for side in change[1:])
            ).model_copy(
                update={
                    "named": change.path in named,
                    "shared_with": step.shared.get(change.path),
                    "undone_hunks": undone.get(change.path) or [],
                    **({"patch": "", "is_cut": True} if place >= _MOST_DIFFS else {}),
                }
            )
            for place, change in enumerate(changes)
        ]
        return TurnChanges(
            id=step.turn, prompt=step.title, files=files, not_covered=[shown(p) for p in step.skipped[:50]]
        )


def wishes(shadow: Shadow, changes: Iterable[Change], undone: Taken, hunks: list[int]) -> tuple[list[Wish], Taken]:
    """What taking back the changes asks for, given the hunks that are gone already, and what it then has taken."""
    changes = list(changes)
    contents = shadow.read(side for change in changes for side in (change.old, change.new))

    def file(version: Version | None) -> File | None:
        return version and File(version.mode, contents[version.blob])

    found, taken = list[Wish](), Taken()
    for path, old, new in ((change.path, file(change.old), file(change.new)) for change in changes):
        gone = undone.get(path) or []
        count = count_hunks(old.content, new.content) if (hunks or gone) and old and new and _is_text(old, new) else 1
        if wrong := [number for number in hunks if number > count or number in gone]:
            raise ForedeckError(Code.VALIDATION, f"{shown(path)} has no hunk {wrong[0]} left to undo.", field="hunk")
        is_part = bool(hunks) and len({*hunks, *gone}) < count
        if old and new:
            was = File(new.mode, without_hunks(old.content, new.content, gone)) if gone else new
            old, new = File(new.mode, without_hunks(old.content, new.content, hunks + gone)) if is_part else old, was
        found.append(Wish(path, new, old))
        taken[path] = hunks if is_part else None
    return found, taken


def changed_file(path: str, old: File | None, new: File | None) -> ChangedFile:
    status: Literal["added", "deleted", "modified"] = "added" if not old else "deleted" if not new else "modified"
    is_binary = any(file and b"\0" in file.content for file in (old, new))
    texts = (file.content.decode(errors="replace") if file and not is_binary else "" for file in (old, new))
    patch, added, removed = unified(Edit(path, next(texts), next(texts)))
    modes = {file.mode for file in (old, new) if file}
    return ChangedFile(
        path=shown(path),
        status=status,
        patch=patch[: INLINE_LIMIT * 8],
        is_cut=len(patch) > INLINE_LIMIT * 8,
        added=added,
        removed=removed,
        created=not old,
        note="binary" if is_binary else "link" if LINK in modes else "mode changed" if len(modes) > 1 else None,
    )


def _is_among(path: str, paths: Collection[str]) -> bool:
    return not paths or any(given == "." or is_within(shown(path), given) for given in paths)


def _is_text(*files: File) -> bool:
    return not any(file.mode == LINK or b"\0" in file.content for file in files)
