"""The blocks of a transcript, folded and opened."""

from collections.abc import Callable, Sequence
from itertools import chain, islice

from rich.text import Text

from ...backend.model.blocks import (
    Block,
    MessageBlock,
    NoticeBlock,
    PlanBlock,
    ProposalBlock,
    ToolBlock,
    UserBlock,
)
from ...backend.model.proposals import Proposal
from ...backend.model.safe_text import one_line
from ...backend.model.sessions import TurnSummary
from ...themes.palette import Palette
from .diff import change_counts, diff_parts
from .lines import Line, Run, cells, clipped, led, wrap
from .markdown import MarkdownFlow
from .parts import PART_SIZE, Drawn, Part, indented
from .proposal import proposal_parts
from .prose import command_parts, output_lines, output_parts, text_parts
from .wording import PLAN_MARKS, TOOL_BADGES, Badge, approval, next_step, plural, proposal_badge, turn_badge

_THOUGHT_LINES = 3
_PROMPT_LINES = 12
_OUTPUT_LINES = 4
_STDERR_LINES = 8
_LONGEST_TITLE = 2000
_NOTICES = {"info": ("· ", "muted"), "warning": ("! ", "attention"), "error": ("✗ ", "bad")}
_PLAN_TONES = {"completed": ("muted", "good"), "in_progress": ("", "busy")}


def block_lines(block: Block, width: int, palette: Palette, *, opened: bool = False) -> Sequence[Text]:
    return Drawn(block_parts(block, opened=opened), width, palette)


def proposal_lines(proposal: Proposal, width: int, palette: Palette) -> Sequence[Text]:
    """The body, without a heading."""
    return Drawn(proposal_parts(proposal), width, palette)


def block_parts(
    block: Block, *, opened: bool = False, flow: MarkdownFlow | None = None, above: Block | None = None
) -> list[Part]:
    """`flow` has read the start of a message already. What the block `above` says is not said again."""
    match block:
        case UserBlock():
            prompt = text_parts(block.text.strip("\n"), mark="❯ ", mark_tone="accent", style="bold")
            attached = text_parts("\n".join(f"+ {one_line(path)}" for path in block.attachments), "muted", mark="  ")
            return (prompt if opened else [_capped(prompt, _PROMPT_LINES)]) + attached
        case MessageBlock(kind="message"):
            return (flow or MarkdownFlow()).grow(block.text)
        case MessageBlock():
            return _thought(block, opened, flow or MarkdownFlow())
        case ToolBlock():
            return _tool(block, opened)
        case PlanBlock():
            return plan_parts(block)
        case ProposalBlock(proposal=proposal):
            is_of_call = isinstance(above, ToolBlock) and (above.call.id, above.call.title) == (
                proposal.tool_call_id,
                proposal.title,
            )
            return _proposal(proposal, opened, is_of_call)
        case NoticeBlock():
            mark, tone = _NOTICES[block.level]
            return text_parts(block.text, tone, mark=mark)
        case _:
            return _turn_end(block.summary, opened)


def _capped(parts: Sequence[Part], limit: int) -> Part:
    """The first lines of some parts, with a sign if there are more."""

    def draw(width: int, palette: Palette) -> list[Line]:
        drawn = chain.from_iterable(part.draw(width, palette) for part in parts)
        lines = list(islice(drawn, limit + 2))
        return lines if len(lines) <= limit + 1 else [*lines[:limit], Line(lead=[("  … more", palette.style("muted"))])]

    return Part(draw)


def _thought(block: MessageBlock, opened: bool, flow: MarkdownFlow) -> list[Part]:
    def faded(part: Part) -> Part:
        def draw(width: int, palette: Palette) -> list[Line]:
            ink = f"italic {palette.style('muted')}"
            lines = [line for line in part.draw(width, palette) if opened or line.runs]
            return [line._replace(runs=[(text, f"{own} {ink}") for text, own in line.runs]) for line in lines]

        return Part(draw, part.source)

    parts = indented(map(faded, flow.grow(block.text if opened else block.text[:PART_SIZE])), "┊ ")
    return parts if opened else [_capped(parts, _THOUGHT_LINES)]


def _heading(shown: Badge, title: str, notes: Callable[[Palette], list[Run]], opened: bool) -> Part:
    """One line, on which the title gives way to the notes; or, opened, all of both."""

    def draw(width: int, palette: Palette) -> list[Line]:
        after, room = notes(palette), width - 2
        runs = [(one_line(title[:_LONGEST_TITLE]) + "…" * (len(title) > _LONGEST_TITLE), "bold" if opened else "")]
        if opened:
            lines = wrap(runs + after, room)
        else:
            lines = [Line(clipped(clipped(runs, max(room - cells(after), room // 2)) + after, room))]
        return led(lines, (f"{shown.mark} ", palette.style(shown.tone)))

    return Part(draw)


def _tool(block: ToolBlock, opened: bool) -> list[Part]:
    call, shown = block.call, TOOL_BADGES[block.call.status]

    def notes(palette: Palette) -> list[Run]:
        trouble = [
            shown.word * (call.status in ("failed", "unfinished")),
            f"exit {call.exit_code}" * bool(call.exit_code),
        ]
        runs = change_counts(call.diffs, palette)
        runs += [(f" · {note}", palette.style(shown.tone if trouble[0] else "bad")) for note in trouble if note]
        if call.approved_by and (opened or call.approved_by != "person"):  # A person's answer has a block of its own.
            runs.append((f" · {approval(call.approved_by)}", palette.style("muted")))
        return runs

    def latest(width: int, palette: Palette) -> list[Line]:
        end = block.text[-PART_SIZE:]
        whole_lines = (end.partition("\n")[2].rstrip() or end) if len(block.text) > PART_SIZE else end
        return output_lines(whole_lines.rstrip(), width, palette)[-_OUTPUT_LINES:]

    heading = _heading(shown, call.title, notes, opened)
    if not opened:
        running = call.is_open and (call.command or call.kind == "execute") and block.text[-PART_SIZE:].strip()
        return [heading, *indented([Part(latest)])] if running else [heading]
    inside = command_parts(call.command) if call.command else []
    named = {diff.path for diff in call.diffs}
    paths = [one_line(path) for path in call.paths if path not in named and path not in call.title]
    inside += text_parts("\n".join(paths), "muted")
    inside += chain.from_iterable(map(diff_parts, call.diffs))
    inside += output_parts(block.text)
    if call.payload and call.payload not in block.text:
        inside += text_parts(f"All of the output is in {call.payload}", "muted")
    return [heading, *indented(inside or text_parts("No output yet." if call.is_open else "No output.", "muted"))]


def plan_parts(block: PlanBlock, *, folded: bool = False) -> list[Part]:
    if not (block.entries or block.text):
        return []
    done = sum(entry.status == "completed" for entry in block.entries)
    parts = text_parts(f"Plan {done}/{len(block.entries)}" if block.entries else "Plan", "muted", style="bold")
    for entry in () if folded else block.entries:
        tone, mark_tone = _PLAN_TONES.get(entry.status, ("", "muted"))
        mark = PLAN_MARKS.get(entry.status, "·")
        parts += text_parts(entry.content, tone, mark=f"  {mark} ", mark_tone=mark_tone)
    return parts + indented(MarkdownFlow().grow(block.text))


def _proposal(proposal: Proposal, opened: bool, is_of_call: bool) -> list[Part]:
    shown = proposal_badge(proposal)
    chosen = [o.name for o in proposal.options if o.id == proposal.option_id and proposal.kind == "choice"]

    def notes(palette: Palette) -> list[Run]:
        said = [one_line(note[:_LONGEST_TITLE]) for note in dict.fromkeys([*chosen, proposal.reason]) if note]
        return [(f" · {shown.word}", palette.style(shown.tone)), *((f" · {s}", palette.style("muted")) for s in said)]

    heading = _heading(shown, f"Proposal {proposal.id}" + f": {proposal.title}" * (not is_of_call), notes, opened)
    parts = [heading, *indented(proposal_parts(proposal))] if opened else [heading]
    return indented(parts) if is_of_call else parts


def _turn_end(summary: TurnSummary, opened: bool) -> list[Part]:
    shown = turn_badge(summary)
    inside: list[Part] = []
    if error := summary.error:
        inside += text_parts(error.message, "bad")
        stderr = str(error.details.get("stderr") or "").strip()
        if stderr not in error.message:
            inside += output_parts(stderr if opened else "\n".join(stderr.split("\n")[-_STDERR_LINES:]))
    if summary.rejected and summary.outcome == "blocked":
        titles = ", ".join(one_line(rejection.title[:200]) for rejection in summary.rejected)
        inside += text_parts(f"{plural(len(summary.rejected), 'proposal')} rejected: {titles}", "muted")
    if opened:
        inside += text_parts("\n".join(map(one_line, summary.files_changed)), "muted")
    inside += text_parts(next_step(summary), mark="→ ", mark_tone="accent")
    review = " · /diff to review" * bool(summary.files_changed)
    return text_parts(shown.word + review, shown.tone, mark=f"{shown.mark} ") + indented(inside)
