"""Blocks for the scrollback, where nothing can be opened or changed later."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from ...backend.model.blocks import PlanBlock, ToolBlock
from ...backend.model.proposals import FileDiff, Proposal
from ...backend.model.safe_text import one_line
from ...themes.palette import Palette
from ...widgets.drawing.blocks import block_lines, proposal_lines
from ...widgets.drawing.diff import diff_lines
from ...widgets.drawing.parts import PART_SIZE, Drawn
from ...widgets.drawing.plain import needs_option
from ...widgets.drawing.proposal import STALE
from ...widgets.drawing.prose import output_parts, text_parts
from ...widgets.drawing.wording import PLAN_MARKS, plural, proposal_badge

_OUTPUT_LINES = 6
_DIFF_LINES = 60


def proposal_in_full(proposal: Proposal, palette: Palette, width: int) -> list[Text]:
    """People approve by this, so nothing is cut."""
    badge = proposal_badge(proposal)
    title = "" if proposal.title == proposal.command else f": {one_line(proposal.title)}"
    heading = text_parts(f"Proposal {proposal.id} {badge.word}{title}", badge.tone, mark=f"{badge.mark} ", style="bold")
    advice = text_parts(_ways_to_answer(proposal) * (proposal.status == "pending"), "accent", mark="  ")
    body = _indented(proposal_lines(proposal, width - 2, palette))
    return [*Drawn(heading, width, palette), *body, *Drawn(advice, width, palette)]


def stale_warning(proposal: Proposal, palette: Palette) -> Text:
    return Text(f"! Proposal {proposal.id}: {STALE}", palette.style("attention"))


def tool_in_full(block: ToolBlock, diffs: Sequence[FileDiff], palette: Palette, width: int) -> list[Text]:
    """Its line, the start of its diffs, and the end of what a command or a failure printed."""
    quiet, call = palette.style("quiet"), block.call
    inside: list[Text] = []
    for diff in diffs:
        lines = diff_lines(diff, width - 2, palette)
        inside += lines[len(call.diffs) == 1 and diff.path in call.title and not diff.created : _DIFF_LINES]
        if lines[_DIFF_LINES : _DIFF_LINES + 1]:
            inside.append(
                Text(f"… {plural(len(lines) - _DIFF_LINES, 'more line')}; /diff shows a turn's in full", quiet)
            )
    if (call.command or call.kind == "execute" or call.status == "failed") and (
        end := block.text[-PART_SIZE:].rstrip()
    ):
        output = list(Drawn(output_parts(end), width - 2, palette))
        is_cut = len(output) > _OUTPUT_LINES or len(block.text) > PART_SIZE
        inside += [Text("…", quiet)] * is_cut + output[-_OUTPUT_LINES:]
    return [*block_lines(block, width, palette), *_indented(inside)]


def plan_progress(before: PlanBlock, after: PlanBlock, palette: Palette) -> list[Text]:
    """The plan itself was printed when it was made."""
    return [
        Text(
            f"{PLAN_MARKS[new.status]} Plan {number}/{len(after.entries)}: {one_line(new.content)}",
            palette.style("quiet"),
        )
        for number, (old, new) in enumerate(zip(before.entries, after.entries, strict=True), 1)
        if new.status != old.status and new.status in PLAN_MARKS
    ]


def _ways_to_answer(proposal: Proposal) -> str:
    number = proposal.id
    if proposal.kind == "form" or needs_option(proposal):
        return f"/answer {number}   /reject {number}"
    if proposal.kind == "link":
        return f"/approve {number} to go on   /reject {number}"
    editable = proposal.command is not None or len(proposal.diffs) == 1
    return f"/approve {number} [--always]   /reject {number} [--reason TEXT]" + f"   /edit {number}" * editable


def _indented(lines: Iterable[Text]) -> list[Text]:
    return [Text.assemble("  ", line) for line in lines]
