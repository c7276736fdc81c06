"""Finding text in a session. What is searched is what would be shown, but only what could hold it is ever drawn."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..drawing.block_source import block_source
from ..drawing.lines import Line
from .frame import Mark
from .session_sheet import SessionSheet
from .sheet import Place, Row, Sheet


class Hit(NamedTuple):
    place: Place
    character: int


class Search:
    """Letter case is ignored, and any run of white space matches any other."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.hit: Hit | None = None
        self._words = text.lower().split()
        self._pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
        self._opened: int | None = None

    def step(self, sheet: SessionSheet, start: Hit, *, back: bool) -> bool:
        """Go to the nearest hit before or after `start`, and open its block if the hit is folded away."""
        first, blocks = start.place.block, sheet.blocks
        nearest_first = range(min(first, blocks.stop - 1), blocks.start - 1, -1)
        order = nearest_first if back else range(max(first, blocks.start), blocks.stop)
        return any(self.enter(sheet, block, start, back=back) for block in order)

    def enter(self, sheet: SessionSheet, block: int, start: Hit, *, back: bool) -> bool:
        """The same, in one block."""
        if not self._may_be_in(block_source(sheet.block(block), whole=True)):
            return False
        was_open = block in sheet.opened
        sheet.opened.add(block)
        if hit := next(self.hits(sheet, block, start, back), None):
            if self._opened != block:
                self.close(sheet)
                self._opened = None if was_open else block
            self.hit = hit
        elif not was_open:
            sheet.opened.discard(block)
        return hit is not None

    def close(self, sheet: SessionSheet) -> None:
        """Fold again what was opened only to show a hit."""
        if self._opened is not None:
            sheet.opened.discard(self._opened)
            self._opened = None

    def marks(self, sheet: Sheet, rows: Sequence[Row]) -> dict[Place, list[Mark]]:
        tone = sheet.palette.style("attention")
        usual, current = f"bold underline {tone}", f"bold reverse {tone}"
        found: dict[Place, list[Mark]] = {}
        for block, part in dict.fromkeys(row.place[:2] for row in rows):
            for spans in self._matches(sheet.lines(sheet.parts(block)[part])):
                style = current if self.hit == (Place(block, part, spans[0][0]), spans[0][1]) else usual
                for line, start, end in spans:
                    found.setdefault(Place(block, part, line), []).append((start, end, style))
        return found

    def _may_be_in(self, source: str) -> bool:
        lowered = source.lower()
        return all(word in lowered for word in self._words)

    def hits(self, sheet: Sheet, block: int, start: Hit, back: bool) -> Iterator[Hit]:
        parts = sheet.parts(block)
        for index in range(len(parts) - 1, 0, -1) if back else range(1, len(parts)):
            part, passed = parts[index], (block, index) > start.place[:2] if back else (block, index) < start.place[:2]
            if not passed and (part.source is None or self._may_be_in(part.source)):
                hits = [Hit(Place(block, index, s[0][0]), s[0][1]) for s in self._matches(sheet.lines(part))]
                yield from (hit for hit in (hits[::-1] if back else hits) if (hit < start if back else hit > start))

    def _matches(self, lines: Sequence[Line]) -> Iterator[list[tuple[int, int, int]]]:
        """Each match as its spans on lines, since it may be wrapped over several."""
        text, extents = "", list[tuple[int, int]]()
        for line in lines:
            start = len(text) + len(line.glue)
            text += line.glue + line.plain
            extents.append((start, len(text)))
        for match in self._pattern.finditer(text):
            yield [
                (line, max(match.start() - start, 0), min(match.end(), end) - start)
                for line, (start, end) in enumerate(extents)
                if start < match.end() and match.start() < end
            ]
