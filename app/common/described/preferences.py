from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.preferences import Explanation, ListProfiles, PreferencesView, Profile, Used
from ....backend.model.agents import Choice, Origin, Preference, Resolution
from ....backend.model.base import Model, Page
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import Cell, lines, table
from ..listings import Layout, paged
from .agents import NONE_YET, name_cell, problems

_SOURCES: dict[Origin, str] = {
    "flag": "the flag",
    "context": "the Active Context",
    "project": "this project's default",
    "agent_preference": "the agent's default",
    "global": "the global default",
    "agent": "the agent itself",
    "installed": "the only one installed",
}


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, ListProfiles):
        page = cast("Page[Profile]", result)
        return lines([paged(_LAYOUT, page, width), *problems(page.items)])
    match result:
        case Used():
            return _used(result)
        case PreferencesView():
            return _defaults(result, width)
        case Explanation():
            return _explanation(result, width)
        case _:
            return None


def _row(profile: Profile) -> Sequence[Cell]:
    runtime: Cell = profile.runtime.value or (" or ".join(profile.runtimes), "dim")
    mark = ("●" * profile.active, "green")
    return mark, name_cell(profile), runtime, profile.drift.value or "", (profile.description, "dim")


def _used(used: Used) -> Text:
    chosen, where = used.resolution.agent, "in this project" if used.scope == "project" else "everywhere"
    said = f"{used.active_profile} is the default {where}."
    if chosen.value == used.active_profile:
        return lines([said, _outcome(used.resolution)])
    return lines([said, Text(one_line(f"But here {_SOURCES[chosen.source]} comes first: {chosen.value}."), "yellow")])


def _outcome(resolution: Resolution) -> Text | None:
    agent, runtime, drift = (choice.value for _, choice in resolution)
    where = f"on {runtime}" if runtime else "once --runtime says on what"
    parts = (agent, runtime != agent and where, drift and f"with drift {drift}")
    return Text(one_line(f"A run here uses {' '.join(filter(None, parts))}."), "dim") if agent else None


def _defaults(view: PreferencesView, width: int) -> Text:
    places = {"everywhere": view.everywhere, "this project": view.project}
    places |= {f"agent {name}": preference for name, preference in view.agents.items()}
    rows = [
        ((where, "dim"), one.agent or "", one.runtime or "", one.drift or "")
        for where, one in places.items()
        if one != Preference()
    ]
    if not rows:
        return Text("No defaults. Set one with `use` or `defaults set`.", "dim")
    return lines([table(("WHERE", "AGENT", "RUNTIME", "DRIFT"), rows, width), _outcome(view.resolution)])


def _explanation(explanation: Explanation, width: int) -> Text:
    def rows(key: str, choices: list[Choice]) -> list[Sequence[Cell]]:
        winner = next((choice for choice in choices if choice.value), None)
        return [
            (
                (key * (place == 0), "bold"),
                ("●" * (choice is winner), "green"),
                (_SOURCES[choice.source], "" if choice is winner else "dim"),
                (choice.value or "–", "bold" if choice is winner else "dim"),
            )
            for place, choice in enumerate(choices)
        ]

    grid = table((), [row for key, choices in explanation.considered.items() for row in rows(key, choices)], width)
    problem = explanation.problem and Text(one_line(explanation.problem), "yellow")
    return lines([grid, "", problem or _outcome(explanation.resolution)])


_LAYOUT = Layout(NONE_YET, ("", "AGENT", "RUNTIME", "DRIFT", "ABOUT"), _row)
