"""One task in full, and the list of its files."""

from collections.abc import Sequence

from rich.text import Text

from ...backend.model.board import Card
from ...backend.model.changes import ChangedFile, TurnChanges
from ...backend.model.events import TrailEvent
from ...backend.model.safe_text import one_line, output_text
from ..drawing.board_wording import prerequisites, task_badge, task_note
from ..drawing.diff import change_counts
from ..drawing.markdown import MarkdownFlow
from ..drawing.parts import GAP, Part
from ..drawing.prose import command_parts, output_parts, text_parts
from ..drawing.wording import age
from ..review.change_list import ChangeList
from ..rows import spread

_LATEST_EVENTS = 50


def story_parts(card: Card, trail: Sequence[TrailEvent] = ()) -> list[Part]:
    badge, work = task_badge(card), card.work
    facts = (
        badge.word,
        task_note(card) * (card.status == "doing"),
        f"{card.priority} priority" * (card.priority != "normal"),
        card.role and f"role {card.role}",
        card.agent and f"worker {card.agent}",
        card.after and "after " + prerequisites(card),
        work and work.branch and (f"merged into {work.base} as {work.merged[:8]}" if work.merged else work.branch),
        f"{age(card.created_at)} old",
    )
    result = card.result or ""
    sections = {
        "Last error": text_parts(output_text(card.last_error or "").strip(), "bad"),
        "Result": MarkdownFlow().grow(result.strip()) if work and result.strip() else output_parts(result),
        "Sent back with": text_parts("\n".join(work.comments) if work else ""),
        "Check": command_parts(card.check) if card.check else [],
        "Metadata": text_parts("\n".join(f"{key}: {value}" for key, value in card.metadata.items())),
        "Trail": [part for event in trail[-_LATEST_EVENTS:] if event.type != "task_updated" for part in _step(event)],
    }
    said = " · ".join(one_line(str(fact)) for fact in facts if fact)
    parts = text_parts(said, "muted", mark=f"{badge.mark} ", mark_tone=badge.tone)
    parts += text_parts(card.description.strip(), mark="❯ ", mark_tone="accent", style="bold")
    for title, section in sections.items():
        parts += [GAP, *text_parts(title, style="bold"), *section] if section else []
    return parts


def _step(event: TrailEvent) -> list[Part]:
    what = event.type.removeprefix("task_").replace("_", " ")
    said = {
        "task_created": "",
        "task_claimed": f"by {event.worker}",
        "task_merged": f"as {event.text[:8]}",
    }.get(event.type, event.text and f"· {event.text}")
    return text_parts(one_line(f"{what} {said}"), mark=f"{age(event.at):>3} ago  ", mark_tone="muted")


def as_turn(card: Card, files: Sequence[ChangedFile]) -> TurnChanges:
    """A task's work is reviewed as one turn. Its number is 0, which a written comment leaves out."""
    return TurnChanges(id=0, prompt=card.description, files=list(files))


class TaskFiles(ChangeList):
    BELOW_COMMENTS = "Task"

    def draw(self, key: str, part: int, width: int) -> Text:
        turn, file, comment = self.entries[key]
        if file or comment or not turn:
            return super().draw(key, part, width)
        counts = change_counts([file for file in turn.files if file.patch], self.palette)
        return spread(Text("Details", "bold"), Text.assemble(*counts), width)
