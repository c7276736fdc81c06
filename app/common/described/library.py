from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.model.base import Change, Model, Page
from ....backend.model.library import Bootstrapped, Candidate, Capability, CapabilityDetail, Imported, SkillSource
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import Cell, facts, lines
from ....widgets.drawing.wording import plural
from ..listings import Layout, laid_out, paged

_MOST_FILES = 8


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            kind = command.result_type().__pydantic_generic_metadata__["args"][0]
            faulty = (one for one in result.items if isinstance(one, Candidate) and one.problem)
            faults = (Text(one_line(f"✗ {one.problem}"), "red") for one in faulty)
            return lines([paged(_LAYOUTS[kind], result, width), *faults])
        case Change(after=None):
            return lines([f"Removed {dict(result)['before'].name}."])
        case Change():
            return describe(command, dict(result)["after"], width)
        case SkillSource():
            return laid_out(_LAYOUTS[SkillSource], [result], width)
        case CapabilityDetail():
            return _detail(result)
        case Imported():
            did = "Imported" if result.created else "Replaced" if result.replaced else "The library keeps its"
            return lines([f"{did} {result.id}."])
        case Bootstrapped():
            fresh = sum(one.created or one.replaced for one in result.imported)
            known = f"; {len(result.imported) - fresh} already in the library" * (fresh < len(result.imported))
            skipped = (Text(one_line(f"Skipped {one.name}: {one.reason}"), "yellow") for one in result.skipped)
            return lines([f"Imported {fresh}{known}.", *skipped])
        case _:
            return None


def _detail(detail: CapabilityDetail) -> Text:
    files = ", ".join(detail.files) if len(detail.files) <= _MOST_FILES else plural(len(detail.files), "file")
    return facts(
        [
            (detail.kind, (f"{detail.name} {detail.version}".strip() + " (off)" * (not detail.enabled), "bold")),
            ("about", detail.description),
            ("known as", detail.copy_of),
            ("runs", detail.runs),
            ("env", ", ".join(detail.env_keys)),
            ("headers", ", ".join(detail.header_keys)),
            ("files", files),
            ("from", detail.import_from or detail.source),
            ("used by", ", ".join(detail.used_by) or ("no agent", "dim")),
        ]
    )


def _capability(one: Capability) -> Sequence[Cell]:
    name = one.name if one.enabled else (f"{one.name} (off)", "dim")
    return (one.kind, "dim"), name, (one.source, "dim"), one.description


def _candidate(one: Candidate) -> Sequence[Cell]:
    states = (one.problem, ("✗ faulty", "red")), (one.conflict, ("! differs", "yellow"))
    usual = ("✓ imported", "dim") if one.imported else ("+ new", "green") if one.elsewhere else ""
    state = next((state for holds, state in states if holds), usual)
    return (one.kind, "dim"), one.name, one.elsewhere.runtime if one.elsewhere else "library", state, one.description


def _source(source: SkillSource) -> Sequence[Cell]:
    return (source.kind, "dim"), source.name + " (off)" * (not source.enabled), source.url or source.path


_LAYOUTS: dict[type[Model], Layout] = {
    Capability: Layout(
        "The library is empty. See `capability discover`.", ("KIND", "NAME", "SOURCE", "ABOUT"), _capability
    ),
    Candidate: Layout("Nothing was found.", ("KIND", "NAME", "WHERE", "STATE", "ABOUT"), _candidate),
    SkillSource: Layout("None.", ("KIND", "NAME", "WHERE"), _source),
}
