from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.assistants import Assistant, AssistantsImported, AssistantText, ListAssistants
from ....backend.commands.base import AnyCommand
from ....backend.model.base import Change, Model, Page
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import Cell, lines
from ....widgets.drawing.wording import plural
from ..listings import Layout, laid_out, paged
from .agents import NONE_YET


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, ListAssistants):
        return paged(_LAYOUT, cast("Page[Assistant]", result), width)
    match result:
        case Change(after=None):
            return lines([f"Deleted {dict(result)['before'].name}."])
        case Change():
            return describe(command, dict(result)["after"], width)
        case Assistant():
            return laid_out(_LAYOUT, [result], width)
        case AssistantText(content=str(text)):
            return lines([text])
        case AssistantText() if not isinstance(result.content, str):
            return lines([f"Saved {plural(result.content.chars, 'character')} for {result.id}.", result.note])
        case AssistantsImported():
            skipped = (one_line(f"Skipped {one.id}: {one.reason}") for one in result.skipped)
            return lines([f"Imported {plural(len(result.imported), 'agent')}.", *skipped])
        case _:
            return None


def _row(one: Assistant) -> Sequence[Cell]:
    about = (one.problem, "red") if one.problem else (one.description, "dim")
    return one.name + " (off)" * (not one.enabled), ", ".join(one.runtimes), ", ".join(one.enabled_skills), about


_LAYOUT = Layout(NONE_YET, ("AGENT", "RUNTIMES", "SKILLS", "ABOUT"), _row, ("SKILLS",))
