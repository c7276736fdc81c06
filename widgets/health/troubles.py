"""What is stuck or failing, each with what would mend it."""

from collections.abc import Callable

from rich.text import Text
from textual.binding import Binding

from ...backend.model.diagnosis import Hint
from ...backend.model.safe_text import one_line
from ...themes.palette import Palette
from ..drawing.health_wording import hint_subject
from ..drawing.layout import lines
from ..drawing.wording import Badge
from ..records import RecordList, Summary

_WAITING = {
    "proposal": "needs you",
    "login": "needs login",
    "silent": "stalled",
    "rate_limited": "rate-limited",
    "queued": "queued",
    "spending_cap": "paused",
    "outdated": "outdated",
    "missed": "missed",
    "skipped": "skipped",
    "member_stuck": "stuck",
}
"""The causes with which nothing has failed."""


class TroubleList(RecordList[Hint]):
    TITLE = "Stuck or failing"
    BINDINGS = [
        Binding("enter", "want('open')", "Open what is in trouble", id="trouble.open"),
        Binding("m", "want('mend')", "Mend it", id="trouble.mend"),
    ]

    def __init__(self, palette: Palette, advise: Callable[[Hint], str]) -> None:
        """`advise` says what the keys would do about a hint."""
        super().__init__(palette)
        self._advise = advise

    def key_of(self, record: Hint) -> str:
        """A session may wait for several proposals."""
        return f"{record.subject} {record.id} {record.cause} {record.suggested_command}"

    def summary(self, record: Hint) -> Summary:
        waiting = _WAITING.get(record.cause)
        state = Badge("!", waiting, "attention") if waiting else Badge("✗", record.cause.replace("_", " "), "bad")
        return Summary(hint_subject(record), state, record.message)

    def details(self, record: Hint, width: int) -> Text:
        typed = one_line(record.suggested_command or "").replace("foredeck ", "/", 1)
        advice = Text(self._advise(record), "bold")
        return lines([record.message, advice or None, Text(f"As a command: {typed}", "dim") if typed else None])
