import os
from collections.abc import Iterable, Iterator
from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.drift import ListDrift, ShowDrift
from ....backend.model.agents import Choice
from ....backend.model.base import Model, Page
from ....backend.model.boundaries import Drift, DriftEntry, Resolved, RunPreview, RunResult
from ....backend.model.proposals import FileDiff
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import facts, lines, table
from ....widgets.drawing.plain import diff_text
from ..listings import Layout, paged
from .agents import STATUSES


def _row(drift: Drift) -> tuple[str, ...]:
    changed = ", ".join(entry.field + " (kept)" * entry.kept for entry in drift.entries)
    return drift.agent, drift.runtime, drift.problem or changed


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, ListDrift | ShowDrift):
        page = cast("Page[Drift]", result)
        if isinstance(command, ListDrift):
            return paged(Layout("No boundary has drifted.", ("AGENT", "RUNTIME", "CHANGED"), _row), page, width)
        shown = lines(line for drift in page.items for line in ("", *_drift(drift)))[1:]
        return shown or lines([f"{command.name} has no boundary yet. One is made when it first runs."])
    match result:
        case Resolved():
            return lines([result.summary])
        case RunPreview():
            return _preview(result)
        case RunResult():
            return Text()
        case _:
            return None


def entries_text(entries: Iterable[DriftEntry]) -> Text:
    return lines(line for entry in entries for line in ("", *_entry(entry)))[1:]


def _entry(entry: DriftEntry) -> Iterator[Text]:
    yield Text.assemble((one_line(entry.field), "bold"), f": {one_line(entry.reason)}.", " Kept." * entry.kept)
    yield Text(one_line(entry.path), "dim")
    sides = (("In the boundary:", entry.diffs), ("In the agent:", entry.agent_diffs))
    for label, diffs in sides:
        if entry.agent_diffs:
            yield Text(label, "italic")
        yield from (_diff(diff, entry) for diff in diffs)


def _diff(diff: FileDiff, entry: DriftEntry) -> Text:
    return lines(diff_text(diff).split("\n")[diff.path == entry.field :])


def _drift(drift: Drift) -> list[Text | str]:
    heading = f"{drift.agent} on {drift.runtime}"
    if not drift.entries:
        return [f"{heading}: {drift.problem or 'no drift.'}"]
    advice = f"foredeck drift resolve {drift.agent} keep|discard|merge --runtime {drift.runtime} --seen {drift.digest}"
    return [Text(heading, "bold underline"), entries_text(drift.entries), Text(advice, "dim")]


def _preview(preview: RunPreview) -> Text:
    resolution, boundary = preview.resolution, preview.boundary
    chosen = [("agent", resolution.agent), ("runtime", resolution.runtime), ("drift", resolution.drift)]
    about = [(label, _with_source(choice)) for label, choice in chosen]
    if boundary:
        written = [os.path.relpath(path, boundary.state_dir) for path in preview.write_paths] or ["nothing"]
        about += [("boundary", boundary.state_dir + " (new)" * boundary.is_new), ("sets", " ".join(boundary.env_keys))]
        for label, paths in (("writes", written), ("still reads", boundary.still_reads)):
            about += [("" if place else label, path) for place, path in enumerate(paths)]
    elif not preview.mapping:
        about.append(("writes", "nothing: a plain agent uses your own home"))
    rows = [(field.field, STATUSES[field.status], (field.note, "dim")) for field in preview.mapping]
    sections = [
        facts(about),
        table(("FIELD", "MAPS", "HOW"), rows) if rows else None,
        entries_text(preview.drift),
        lines(Text(f"! {one_line(warning)}", "yellow") for warning in preview.warnings),
    ]
    return Text("\n\n").join(section for section in sections if section)


def _with_source(choice: Choice) -> str | None:
    return choice.value and f"{choice.value} ({choice.source.replace('_', ' ')})"
