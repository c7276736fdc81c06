import json
from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.tasks import CreateTask, ListTasks, ShowTask
from ....backend.model.base import Model, Page, now
from ....backend.model.board import COLUMNS, BoardSnapshot, Card
from ....backend.model.phrases import headline
from ....backend.model.safe_text import one_line, output_text
from ....widgets.drawing.board_wording import COLUMN_BADGES, prerequisites, task_badge, task_note
from ....widgets.drawing.layout import TONES, Cell, badge, facts, lines, table
from ....widgets.drawing.wording import age
from ..listings import Layout, paged
from .workers import workers_table

_NOTHING = "No tasks. Add one with `task create`."
_PRIORITY_STYLES = {"critical": "bold red", "high": "yellow", "low": "dim"}


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, ListTasks) and isinstance(result, Page):
        page: Page[Card] = result  # pyright: ignore[reportUnknownVariableType]
        is_narrowed = command.status or command.role or command.worker or command.agent or page.total
        return paged(_LIST._replace(nothing="No such tasks." if is_narrowed else _NOTHING), page, width)
    match command, result:
        case CreateTask(), Card() if not width:
            return lines([result.id])  # In a pipe it is alone, so that a script can keep it.
        case CreateTask(), Card():
            return lines([f"Task {result.id} waits for a worker. `board` shows it; `team start-worker` starts one."])
        case ShowTask(), Card():
            return _in_full(result)
        case _, Card():
            return Text.assemble(f"Task {one_line(result.id)}: ", badge(task_badge(result)), _aside(task_note(result)))
        case _, BoardSnapshot():
            return _board(result, width)
        case _:
            return None


def _aside(note: str) -> tuple[str, str]:
    return f" · {one_line(note)}" * bool(note), "dim"


def _priority(card: Card) -> Cell:
    return card.priority * (card.priority != "normal"), _PRIORITY_STYLES.get(card.priority, "")


def _row(card: Card) -> Sequence[Cell]:
    worker = (card.agent or "") * (card.status != "pending")
    what, note = headline(card.description, 200), (task_note(card), "dim")
    since = (age(card.updated_at), "dim")
    return card.id, badge(task_badge(card)), _priority(card), card.role, worker, since, what, note


_LIST = Layout(
    _NOTHING,
    ("ID", "STATUS", "PRIORITY", "ROLE", "WORKER", "AGE", "TASK", "NOTE"),
    _row,
    spare=("AGE", "ROLE", "PRIORITY", "WORKER", "NOTE"),
)


def _in_full(card: Card) -> Text:
    work, lease = card.work, card.lease_expires_at
    attempts = (
        f"{count} {what}" for count, what in ((card.retry_count, "failed"), (card.release_count, "abandoned")) if count
    )
    heading = facts(
        [
            ("task", (card.id, "bold")),
            ("status", badge(task_badge(card))),
            ("priority", card.priority),
            ("role", card.role),
            ("after", prerequisites(card)),
            ("check", card.check),
            ("metadata", json.dumps(card.metadata, ensure_ascii=False) if card.metadata else None),
            ("worker", card.agent),
            ("lease", lease and f"{'until' if lease > now() else 'expired at'} {lease.astimezone():%H:%M:%S}"),
            ("attempts", ", ".join(attempts)),
            ("session", work and work.session),
            (
                "branch",
                work and work.branch and " ".join(filter(None, (work.branch, work.base and f"for {work.base}"))),
            ),
            ("merged", work and work.merged and work.merged[:12]),
            ("created", f"{age(card.created_at)} ago"),
            ("changed", f"{age(card.updated_at)} ago"),
        ]
    )
    parts: list[Text | str] = [heading, "", card.description.strip()]
    more = {"Review comments": work and "\n".join(work.comments), "Last error": card.last_error, "Result": card.result}
    for title, text in more.items():
        parts += ["", Text(title, "bold"), Text(output_text(text).rstrip())] if text else []
    return lines(parts)


def _board(board: BoardSnapshot, width: int) -> Text:
    parts: list[Text | None] = []
    for column in COLUMNS:
        cards, mark = [card for card in board.cards if card.in_column == column], COLUMN_BADGES[column]
        if count := max(board.counts[column], len(cards)):
            heading = Text.assemble((f"{mark.mark} {column.title()}", f"bold {TONES[mark.tone]}"), f" {count:,}")
            rows = [*table((), map(_brief, cards), max(0, width - 2)).split()] if cards else list[Text]()
            more = Text(f"  … and {count - len(cards):,} more", "dim") if count > len(cards) else None
            parts += [heading, *(Text("  ") + row for row in rows), more, Text()]
    parts = parts or [Text(_NOTHING, "dim"), Text()]
    problems = [Text(f"! {one_line(problem)}", "yellow") for problem in board.problems]
    return lines([*parts, workers_table(board.workers, width), *problems, Text(one_line(board.id), "dim")])


def _brief(card: Card) -> Sequence[Cell]:
    who = card.role if card.status == "pending" else card.agent or ""
    what, note = headline(card.description, 200), (task_note(card), "dim")
    return card.id, what, _priority(card), who, (age(card.updated_at), "dim"), note
