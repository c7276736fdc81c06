"""A session's transcript as a sheet. Only the blocks that were looked at lately are kept as parts."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from ...backend.model.blocks import Block, MessageBlock, PlanBlock
from ...backend.model.views import Transcript
from ...themes.palette import Palette
from ..drawing.blocks import block_parts, plan_parts
from ..drawing.markdown import MarkdownFlow, warm_up
from ..drawing.parts import GAP, NOTHING, Part
from ..drawing.prose import text_parts
from .sheet import Sheet

_KEPT_BLOCKS = 300
_STEPS = ("tool", "proposal")
_EARLIER = text_parts("Loading earlier messages…", "muted")[0]


class _Laid(NamedTuple):
    block: Block
    opened: bool
    flow: MarkdownFlow | None
    parts: list[Part]


class SessionSheet(Sheet):
    """Part 0 of each block is the space above it."""

    def __init__(self, palette: Palette, transcript: Transcript, opened: set[int]) -> None:
        super().__init__(palette)
        self.transcript = transcript
        self.opened = opened
        self._plan_aside: int | None = None
        self._laid: OrderedDict[int, _Laid] = OrderedDict()
        warm_up()

    @property
    def blocks(self) -> range:
        return range(self.transcript.start, self.transcript.start + len(self.transcript.blocks))

    def block(self, index: int) -> Block:
        return self.transcript.blocks[index - self.transcript.start]

    def set_plan_aside(self, block: int | None) -> bool:
        """That plan is on show elsewhere, so here it is one line until it is opened. True if this is news."""
        if is_news := block != self._plan_aside:
            for each in [each for each in self._laid if each in (block, self._plan_aside)]:
                del self._laid[each]
            self._plan_aside = block
        return is_news

    def parts(self, block: int) -> Sequence[Part]:
        now, opened, laid = self.block(block), block in self.opened, self._laid.pop(block, None)
        if not laid or laid.block is not now or laid.opened != opened:
            flow = (laid and laid.flow) or self._new_flow(block)
            above = self.block(block - 1) if block - 1 in self.blocks else None
            if isinstance(now, PlanBlock) and block == self._plan_aside:
                parts = [NOTHING, *plan_parts(now, folded=not opened)]
            else:
                parts = [NOTHING, *block_parts(now, opened=opened, flow=flow, above=above)]
            if laid:  # Streaming replaces the last part many times a second, which would push out all the others.
                self.forget(laid.parts[-1])
            laid = _Laid(now, opened, flow, parts)
        laid.parts[0] = self._space_above(block) if len(laid.parts) > 1 else NOTHING
        self._laid[block] = laid
        if len(self._laid) > _KEPT_BLOCKS:
            self._laid.popitem(last=False)
        return laid.parts

    def _new_flow(self, index: int) -> MarkdownFlow | None:
        if not isinstance(block := self.block(index), MessageBlock):
            return None
        if not (block.continues and index - 1 in self.blocks):
            return MarkdownFlow()
        before = self._laid.get(index - 1)
        flow = (before and before.flow) or MarkdownFlow()
        flow.grow(self.block(index - 1).text)
        return MarkdownFlow(after=flow)

    def _space_above(self, index: int) -> Part:
        if index == self.transcript.start:
            return _EARLIER if index else NOTHING
        before, block = self.block(index - 1), self.block(index)
        if isinstance(block, MessageBlock) and (block.continues or not block.text or block.text.isspace()):
            return NOTHING
        return NOTHING if before.kind in _STEPS and block.kind in _STEPS and before.id not in self.opened else GAP
