"""Decides what of a transcript is finished and goes to the scrollback, once, and what still shows above the prompt."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rich.text import Text

from ...backend.model.blocks import Block, MessageBlock, PlanBlock, ProposalBlock, ToolBlock, TurnEndBlock, UserBlock
from ...backend.model.proposals import Proposal
from ...themes.palette import Palette
from ...widgets.drawing.blocks import block_lines
from ...widgets.drawing.markdown import MarkdownFlow
from ...widgets.drawing.parts import Drawn, Part
from .entries import plan_progress, proposal_in_full, stale_warning, tool_in_full

_MOST_OPEN_CALLS = 4


@dataclass
class _Message:
    """The message or thought that may still grow. Only the last block of a transcript can."""

    block: MessageBlock
    start: int
    """Text before this was printed when the message seemed to be over."""
    flow: MarkdownFlow
    printed: int = 0
    rest: list[Part] = field(default_factory=list[Part])


class Scroll:
    """Not thread-safe: it is used by one frame at a time."""

    def __init__(self, palette: Palette) -> None:
        self.palette = palette
        self._width = 0
        self._message: _Message | None = None
        self._last_flow: MarkdownFlow | None = None
        self._open_calls: dict[int, ToolBlock] = {}
        self._printed: dict[int, Block] = {}
        """Each block as it was when it was last printed."""
        self._proposals: dict[int, Proposal] = {}
        self._last_kind = ""

    def is_news(self, proposal: Proposal) -> bool:
        return proposal.id not in self._proposals

    def advance(
        self, changed: Iterable[Block], waiting: Sequence[Proposal], width: int, *, at_rest: bool, final: bool
    ) -> Iterator[Text]:
        """The lines that are now finished. A waiting proposal comes last, so that it is beside the prompt."""
        self._width = width
        for block in sorted(changed, key=lambda block: (not self._was_asked(block), block.id)):
            if self._message and block.id > self._message.block.id:
                yield from self._end_message()
            yield from self._take(block)
        if at_rest or final:
            yield from self._end_message()
        for proposal in waiting:
            yield from self._wait_on(proposal)
        while final and self._open_calls:
            yield from self._put("line", self._lines(self._open_calls.pop(min(self._open_calls))))

    def growing(self, width: int, rows: int) -> list[Text]:
        """At most `rows` lines: the end of the message, then the tool calls that are open."""
        asked = {proposal.tool_call_id for proposal in self._proposals.values() if proposal.status == "pending"}
        calls = [block for block in self._open_calls.values() if block.call.id not in asked]
        lines: list[Text] = []
        if message := self._message:
            is_thought = message.block.kind == "thought"
            lines += block_lines(self._unprinted(message), width, self.palette) if is_thought else []
            lines += Drawn(message.rest, width, self.palette)
            lines[:0] = [Text()] * bool(lines and not message.printed)
        elif calls and self._last_kind != "line":
            lines.append(Text())
        for block in calls[-_MOST_OPEN_CALLS:]:
            lines += block_lines(block, width, self.palette)
        return lines[-rows:]

    def _was_asked(self, block: Block) -> bool:
        """Its answer goes before what came of it, though the tool call has the earlier block."""
        return isinstance(block, ProposalBlock) and block.proposal.id in self._proposals

    def _take(self, block: Block) -> Iterable[Text]:
        before = self._printed.get(block.id)
        if isinstance(block, MessageBlock):
            return self._grow(block, len(before.text) if before else 0)
        if isinstance(block, ToolBlock):
            return self._tool(block, before if isinstance(before, ToolBlock) else None)
        if isinstance(block, ProposalBlock) and block.proposal.status == "pending":
            return ()
        self._printed[block.id] = block
        match block:
            case _ if block == before:
                return ()
            case ProposalBlock(proposal=proposal):
                if proposal.id in self._proposals:
                    self._proposals[proposal.id] = proposal
                return self._put("line", self._lines(block))
            case PlanBlock() if isinstance(before, PlanBlock) and _steps(before) == _steps(block):
                return self._put("line", plan_progress(before, block, self.palette))
            case UserBlock():
                more = block.model_copy(update={"text": block.text[len(before.text) if before else 0 :]})
                return self._put("prompt", block_lines(more, self._width, self.palette, opened=True))
            case _:
                return self._put("piece" if isinstance(block, PlanBlock | TurnEndBlock) else "line", self._lines(block))

    def _grow(self, block: MessageBlock, start: int) -> Iterator[Text]:
        if not self._message or self._message.block.id != block.id:
            if len(block.text) <= start:
                return
            yield from self._end_message()
            self._message = _Message(block, start, MarkdownFlow(self._last_flow if block.continues else None))
        message = self._message
        message.block = block
        if block.kind == "message":
            *settled, last = message.flow.grow(block.text[message.start :])
            message.rest = [last]
            yield from self._print_parts(message, settled[message.printed :])

    def _end_message(self) -> Iterator[Text]:
        if message := self._message:
            self._message, self._last_flow, self._printed[message.block.id] = None, message.flow, message.block
            if message.block.kind == "thought":
                yield from self._put("piece", self._lines(self._unprinted(message)))
            yield from self._print_parts(message, message.rest)

    def _print_parts(self, message: _Message, parts: list[Part]) -> Iterator[Text]:
        lines, is_first = list(Drawn(parts, self._width, self.palette)), not message.printed
        message.printed += len(parts)
        return self._put("piece", lines) if is_first and not message.block.continues else iter(lines)

    def _unprinted(self, message: _Message) -> MessageBlock:
        return message.block.model_copy(update={"text": message.block.text[message.start :]})

    def _tool(self, block: ToolBlock, before: ToolBlock | None) -> Iterable[Text]:
        call = block.call
        if call.is_open:
            self._open_calls[block.id] = block
            return ()
        self._open_calls.pop(block.id, None)
        if before and (before.call.status, before.call.diffs) == (call.status, call.diffs):
            return ()
        self._printed[block.id] = block.model_copy(update={"text": ""})
        seen = [diff for p in self._proposals.values() if p.tool_call_id == call.id for diff in p.diffs]
        diffs = [diff for diff in call.diffs if diff not in seen] if call.status == "completed" else []
        return self._put("line", tool_in_full(block, diffs, self.palette, self._width))

    def _wait_on(self, proposal: Proposal) -> Iterable[Text]:
        before = self._proposals.get(proposal.id)
        if before and before.status != "pending":
            return ()
        self._proposals[proposal.id] = proposal
        if not before:
            return self._put("piece", proposal_in_full(proposal, self.palette, self._width))
        return self._put("line", [stale_warning(proposal, self.palette)]) if proposal.stale > before.stale else ()

    def _lines(self, block: Block) -> Sequence[Text]:
        return block_lines(block, self._width, self.palette)

    def _put(self, kind: str, lines: Iterable[Text]) -> Iterator[Text]:
        """Single lines stay together. Everything else has a blank line before it."""
        if drawn := list(lines):
            gap, self._last_kind = kind != "line" or self._last_kind != "line", kind
            yield from [Text()] * gap + drawn


def _steps(plan: PlanBlock) -> tuple[str, list[str]]:
    return plan.text, [entry.content for entry in plan.entries]
