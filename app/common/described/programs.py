import shlex
from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.programs import Connection, ListPrograms, Overrides, ProgramCandidate, RuntimeProgram
from ....backend.model.base import Change, Model, Page
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import Cell, facts, lines
from ..listings import Layout, paged
from .runtimes import RUNTIMES


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            page: Page[Model] = result  # pyright: ignore[reportUnknownVariableType]
            if isinstance(command, ListPrograms):
                return paged(_CANDIDATES, page, width)
            return paged(RUNTIMES, page, width)
        case Change():
            change: Change[Model] = result  # pyright: ignore[reportUnknownVariableType]
            return describe(command, change.after, width) if change.after else Text("Forgotten; its program stays.")
        case RuntimeProgram():
            return _program(result)
        case Overrides():
            args = None if result.args_override is None else shlex.join(result.args_override) or "none"
            changed = [
                ("program", result.command_override),
                ("arguments", args),
                ("variables", ", ".join(result.env_override)),
            ]
            return lines([facts(changed) or f"Nothing about {result.id} is changed.", *_cautions(result.warnings)])
        case Connection():
            who = " ".join(filter(None, (result.name or result.id, result.version)))
            return lines([one_line(f"{who} answers, with ACP {result.protocol_version}.")])
        case _:
            return None


def _program(found: RuntimeProgram) -> Text:
    def marked(text: str, part: str) -> str:
        return f"{text or 'none'} (yours)" if part in found.overridden else text

    rows = [
        ("runtime", (f"{found.id} · {found.title}", "bold")),
        ("state", ("✓ installed", "green") if found.available else (" ".join(found.issues), "yellow")),
        ("program", marked(found.binary or found.command, "command")),
        ("arguments", marked(shlex.join(found.args), "args")),
        ("variables", ", ".join(found.env)),
        ("version", found.version),
        ("from", found.source),
        ("asks first", "yes" if found.made_to_ask else None if found.source == "bundled" else "unknown"),
        ("sessions", ", ".join(found.sessions)),
    ]
    return lines([facts(rows), *_cautions(found.warnings)])


def _cautions(warnings: list[str]) -> list[Text]:
    return [Text(one_line(warning), "yellow") for warning in warnings]


def _candidate(found: ProgramCandidate) -> Sequence[Cell]:
    program = found.id if found.selected else found.use
    return ("●" if found.selected else " ", "green"), found.runtime, found.source, found.version or "", program


_CANDIDATES = Layout(
    "No ACP program was found. See `registry list`.",
    (" ", "RUNTIME", "FROM", "VERSION", "PROGRAM"),
    _candidate,
    ("VERSION", "FROM"),
    whole="PROGRAM",
)
