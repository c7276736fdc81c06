"""Copying what was found into the library."""

from collections.abc import Collection, Mapping

from ..errors import Code, ForedeckError, missing
from ..folders import Folders
from ..model.library import Bootstrapped, Imported, Kind, Skipped
from .finding import Found, find
from .store import Draft, Library, checksum_of


def the_one(folders: Folders, env: Mapping[str, str], name: str, origin: str | None, kind: Kind | None) -> Found:
    """The same content in several places is no choice."""
    everything = find(folders, env, [origin] if origin else [], [kind] if kind else [])
    found = list({(one.origin, one.kind): one for one in reversed(everything) if one.name == name}.values())[::-1]
    if not found:
        message = f"Nothing named {name!r} was found{f' in {origin}' if origin else ''}."
        details = {"runtime": origin, "kind": kind, "name": name, "suggested_command": "foredeck capability discover"}
        raise ForedeckError(Code.CAPABILITY_NOT_FOUND, message, **details)
    if len(found) == 1 or len({checksum_of(one.read(), name) for one in found}) == 1:
        return found[0]
    kinds, places = (list(dict.fromkeys(getattr(one, part) for one in found)) for part in ("kind", "origin"))
    field, options = ("kind", kinds) if len(kinds) > 1 else ("runtime", places)
    hint = f"Several different things are named {name}. Choose with --{field}: {', '.join(options)}."
    choices = [{"id": option, "name": option} for option in options]
    raise missing(hint, field, choices=choices)


def import_one(folders: Folders, found: Found, on_conflict: str) -> Imported:
    with Library(folders).edit() as draft:
        try:
            return _put(draft, found, replace=on_conflict == "overwrite")
        except ForedeckError as error:
            if error.code != Code.CAPABILITY_CONFLICT:
                raise
            if on_conflict != "skip":
                message = f"{error.message} --on-conflict takes overwrite or skip."
                raise ForedeckError(error.code, message, **error.details) from None
            return Imported(id=error.details["existing_id"], created=False, source=found.whence)


def bootstrap(
    folders: Folders, env: Mapping[str, str], runtime: str, kinds: Collection[Kind] = (), *, replace: bool = False
) -> Bootstrapped:
    """All that a runtime has. What fails is reported, and the rest go on."""
    imported, skipped, taken = list[Imported](), list[Skipped](), set[tuple[Kind, str]]()
    everything = find(folders, env, [runtime], kinds)
    with Library(folders).edit() as draft:
        for found in everything:
            try:
                imported.append(_put(draft, found, replace=replace and (found.kind, found.name) not in taken))
                taken.add((found.kind, found.name))
            except (ForedeckError, OSError) as error:
                skipped.append(Skipped(kind=found.kind, name=found.name, reason=ForedeckError.of(error).message))
    return Bootstrapped(imported=imported, skipped=skipped)


def _put(draft: Draft, found: Found, *, replace: bool) -> Imported:
    before = draft.find(found.name, found.kind)
    after = draft.put(found.name, found.read(), replace=replace, source=found.source, import_from=found.whence)
    return Imported(id=after.id, created=not before, replaced=bool(before and before != after), source=found.whence)
