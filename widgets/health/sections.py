"""The row that names the parts of a tab."""

from collections.abc import Sequence

from rich.text import Text

from ..bars import Bar, Hint


class SectionBar(Bar):
    _sections: Sequence[Hint] = ()
    _active = 0

    def show(self, sections: Sequence[Hint], active: int) -> None:
        self._sections, self._active = sections, active
        self._repaint_for(sections, active)

    def line(self, width: int) -> Text:
        parts = [
            self._hint(each, "bold reverse" * (place == self._active)) for place, each in enumerate(self._sections)
        ]
        gap = 3 if sum(part.cell_len + 3 for part in parts) - 3 <= width else 1
        return Text(" " * gap).join(parts)
