"""The daemon's log, an entry to a line."""

from collections.abc import Sequence

from rich.text import Text

from ...backend.model.diagnosis import LogEntry
from ...backend.model.safe_text import one_line
from ..rows import RowList

_LEVELS = {"INFO": ("·", "quiet"), "WARNING": ("!", "attention")}


class LogList(RowList):
    """The cursor follows the newest entry until it is moved away from it."""

    KEEPS_CURSOR = False

    entries: dict[str, LogEntry] = {}

    def show(self, entries: Sequence[LogEntry]) -> None:
        follows = not self.keys or self.cursor == self.keys[-1]
        self.entries = {f"{entry.at} {entry.id}": entry for entry in entries}
        self.set_rows(list(self.entries))
        if follows or self.cursor not in self.entries:
            self.point_at(self.keys[-1] if self.keys else None)

    def draw(self, key: str, part: int, width: int) -> Text:
        entry, style = self.entries[key], self.palette.style
        (mark, tone), (first, _, rest) = _LEVELS.get(entry.level, ("✗", "bad")), entry.text.partition("\n")
        return Text.assemble(
            (one_line(f"{entry.at[5:19]} ") if entry.at else "", style("quiet")),
            (one_line(f"{mark} {entry.level.lower():8}"), style(tone)),
            one_line(first[:width]),
            (" …" * bool(rest), style("quiet")),
        )
