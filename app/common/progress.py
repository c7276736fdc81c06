"""How far a long command has come, in a few words."""

from ...backend.model.events import Progress
from ...backend.model.safe_text import one_line

_CELLS = 10


def progress_text(event: Progress) -> str:
    text = one_line(event.text[:200])
    if event.done is None or not event.total:
        return text
    share = min(max(event.done / event.total, 0), 1)
    return f"{text} {'━' * round(share * _CELLS):·<{_CELLS}} {share:.0%}"
