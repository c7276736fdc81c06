from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.acp_registry import Installed, RegistryEntry, RegistryPage
from ....backend.commands.base import AnyCommand
from ....backend.model.base import Model, Page
from ....backend.model.safe_text import one_line
from ....widgets.drawing.agent_wording import distribution_facts
from ....widgets.drawing.layout import Cell, facts, lines
from ....widgets.drawing.wording import age, plural
from ..listings import Layout, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case RegistryPage():
            return lines([paged(_ENTRIES, result, width), *(Text(note, "dim") for note in _notes(result))])
        case RegistryEntry():
            return _entry(result)
        case Installed():
            return _installed(result)
        case Page():
            updates = cast("Page[Installed]", result)
            return lines(map(_installed, updates.items)) or Text("Nothing was installed from the registry.", "dim")
        case _:
            return None


def _state(entry: RegistryEntry) -> Cell:
    if entry.update_available:
        return f"↑ has {entry.installed_version}", "yellow"
    return ("✓ installed", "green") if entry.installed_version else ("· not here" if entry.obstacle else "", "dim")


def _row(entry: RegistryEntry) -> Sequence[Cell]:
    version, kind = entry.version or entry.installed_version or "", entry.distribution and entry.distribution.kind
    return entry.id, version, _state(entry), (kind or "", "dim"), entry.description or entry.name


_ENTRIES = Layout("No agent matches.", ("ID", "VERSION", "STATE", "BY", "ABOUT"), _row, ("BY",), whole="ID")


def _notes(page: RegistryPage) -> list[str]:
    notes = [one_line(page.problem)] if page.problem else []
    if page.source == "built_in":
        notes.append("This is the short built-in list.")
    elif page.problem and page.fetched_at:
        notes.append(f"This is its answer of {age(page.fetched_at)} ago.")
    if page.skipped:
        notes.append(f"{plural(page.skipped, 'agent')} could not be read.")
    return notes


def _entry(entry: RegistryEntry) -> Text:
    rows: list[tuple[str, Cell | None]] = [
        ("agent", (" ".join(filter(None, (entry.name, entry.version))), "bold")),
        ("about", entry.description),
        ("by", ", ".join(entry.authors)),
        ("licence", entry.license),
        ("source", entry.repository),
        ("installed", entry.installed_version or "no"),
        ("use with", f"--agent {entry.runtime}"),
        ("asks first", "yes" if entry.made_to_ask else ("unknown; check `session mode`", "yellow")),
    ]
    if what := entry.distribution:
        for label, text in distribution_facts(what).items():
            rows.append((label, (text, "yellow") if text and label == "sha256" and not what.sha256 else text))
    return lines([facts(rows), entry.obstacle and Text(one_line(entry.obstacle), "yellow")])


def _installed(done: Installed) -> Text:
    name, version = done.runtime, done.version
    said = {
        "installed": f"Installed {name} {version}. Use it with --agent {name}.",
        "updated": f"Updated {name} from {done.previous_version} to {version}.",
        "unchanged": f"{name} {version} is up to date.",
        "removed": f"Removed {name}.",
    }
    return lines([said[done.status], *(Text(one_line(note), "dim") for note in done.notes)])
