"""A block as the text that it was made from, for the clipboard and for searching."""

from collections.abc import Iterable

from ...backend.model.blocks import Block, PlanBlock, ProposalBlock, ToolBlock, TurnEndBlock, UserBlock
from ...backend.model.proposals import FileDiff
from ...backend.model.safe_text import output_text
from .wording import next_step, proposal_badge, turn_badge


def block_source(block: Block, *, whole: bool = False) -> str:
    """With `whole`, its titles, paths and other labels are there too."""
    texts: list[str | None]
    labels: list[str | None] = []
    match block:
        case ToolBlock(call=call):
            output = output_text(block.text) if "\x1b" in block.text or "\r" in block.text else block.text
            texts, labels = [call.command, *_patches(call.diffs), output], [call.title, *call.paths]
        case ProposalBlock(proposal=proposal):
            texts = [proposal.command, proposal.detail, proposal.url, *_patches(proposal.diffs)]
            labels = [proposal.title, proposal.reason, proposal.cwd, *proposal.paths]
            labels += [f"Proposal {proposal.id}: {proposal_badge(proposal).word}"]
        case PlanBlock():
            texts = [f"- [{'x' if e.status == 'completed' else ' '}] {e.content}" for e in block.entries]
            texts.append(block.text)
        case TurnEndBlock(summary=summary):
            error = summary.error
            texts = [error.message, str(error.details.get("stderr") or "")] if error else []
            labels = [turn_badge(summary).word, next_step(summary), *summary.files_changed]
        case UserBlock():
            texts, labels = [block.text], [*block.attachments]
        case _:
            texts = [block.text]
    return "\n".join(filter(None, labels + texts if whole or not any(texts) else texts))


def _patches(diffs: Iterable[FileDiff]) -> list[str]:
    return [f"--- {'/dev/null' if diff.created else diff.path}\n+++ {diff.path}\n{diff.patch}" for diff in diffs]
