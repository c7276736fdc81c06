from collections.abc import Sequence
from textwrap import wrap

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.runtimes import Check, DoctorReport, RuntimeCheck, StatusReport
from ....backend.model.base import Model, Page
from ....backend.model.safe_text import one_line
from ....widgets.drawing.agent_wording import runtime_badge
from ....widgets.drawing.layout import Cell, badge, lines, table
from ....widgets.drawing.wording import plural
from ..listings import Layout, laid_out, paged
from .agents import problems
from .sessions import SESSIONS
from .tasks import workers_table

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "error": ("✗", "red")}
_MOST_NAMED = 8
_WIDEST_ID = 18
_HOW = "WHERE, OR HOW TO INSTALL"


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            return paged(RUNTIMES, result, width)
        case DoctorReport():
            return _report(result.checks, width)
        case StatusReport():
            return _status(result, width)
        case _:
            return None


def _report(checks: Sequence[Check], width: int) -> Text:
    """A fix has a line to itself, and is never cut or wrapped: people copy it."""
    room = min(max((len(check.id) for check in checks), default=0), _WIDEST_ID)
    margin, shown = " " * (room + 4), list[Text]()
    for check in checks:
        head, said = Text.assemble(_MARKS[check.status], f" {one_line(check.id):<{room}}  "), one_line(check.message)
        rows = wrap(said, max(width - len(head), 20), break_long_words=False, break_on_hyphens=False) if width else []
        shown.append(head + Text(f"\n{margin}".join(rows or [said]), "dim" * (check.status == "ok")))
        shown += [Text.assemble(margin, ("fix: ", "dim"), (one_line(check.fix), "bold"))] if check.fix else []
    counts = [(kind, sum(check.status == kind for check in checks)) for kind in ("error", "warning")]
    total = " and ".join(plural(count, kind) for kind, count in counts if count)
    return lines([*shown, "", f"{total}." if total else "All is well."])


def _status(status: StatusReport, width: int) -> Text:
    ready = [" ".join(filter(None, (found.id, found.version))) for found in status.runtimes if found.available]
    sessions = [f"{count} {state.replace('_', ' ')}" for state, count in status.session_counts.items()]
    tasks = [f"{count} {column}" for column, count in status.tasks.items() if count]
    alive = sum(worker.alive for worker in status.workers)
    gone = len(status.workers) - alive
    summary = {
        "agents": [agent.name for agent in status.agents],
        "runtimes": ready,
        "sessions": sessions,
        "tasks": tasks if status.board else ["unknown"],
        "workers": [f"{count} {word}" for count, word in ((alive, "alive"), (gone, "not running")) if count],
    }
    parts = [
        table((), [((label, "dim"), _some(words)) for label, words in summary.items()], width),
        status.sessions and laid_out(SESSIONS, status.sessions, width),
        status.workers and workers_table(status.workers, width),
        lines([*problems(status.agents), *(Text(one_line(issue), "yellow") for issue in status.issues)]),
    ]
    return Text("\n\n").join(part for part in parts if isinstance(part, Text) and part)


def _some(words: Sequence[str]) -> Cell:
    if len(words) > _MOST_NAMED:
        return f"{len(words)}: {', '.join(words[:_MOST_NAMED])}, …"
    return ", ".join(words) or ("none", "dim")


def _row(found: RuntimeCheck) -> Sequence[Cell]:
    if found.available:
        how = found.title if found.source == "bundled" else found.binary or "through npx"
    elif not found.enabled:
        how = f"foredeck config agents enable {found.id}"
    else:
        how = (not found.binary and found.install_command) or " ".join(found.issues)
    is_missing = how == found.install_command
    return found.id, badge(runtime_badge(found)), "" if is_missing else found.version or "", how


RUNTIMES = Layout("", ("RUNTIME", "STATE", "VERSION", _HOW), _row, ("VERSION",), whole=_HOW)
