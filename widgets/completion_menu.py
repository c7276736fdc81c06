"""What `/` or `@` could become. The composer steers it; it never has the focus."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from ..backend.model.safe_text import one_line
from .rows import RowList


class Completion(NamedTuple):
    text: str
    help: str
    replaces: int
    """How many characters before the cursor."""


class CompletionMenu(RowList, can_focus=False):
    DEFAULT_CSS = "CompletionMenu { display: none; height: auto; max-height: 10; }"

    offered: Sequence[Completion] = ()
    _column = 0

    def offer(self, completions: Sequence[Completion]) -> None:
        self.offered = completions
        self._column = max((cell_len(completion.text) for completion in completions), default=0)
        self.display = bool(completions)
        self.set_rows([str(place) for place in range(len(completions))])
        self.point_at("0")

    @property
    def pointed(self) -> Completion:
        return self.offered[int(self.cursor or 0)]

    def draw(self, key: str, part: int, width: int) -> Text:
        completion = self.offered[int(key)]
        name = set_cell_size(one_line(completion.text), self._column + 2)
        return Text.assemble(name, (one_line(completion.help), self.palette.style("quiet")))
