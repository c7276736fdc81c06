"""A transcript as a document, made a few blocks at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..model.blocks import Block, MessageBlock, NoticeBlock, PlanBlock, ProposalBlock, ToolBlock, UserBlock
from ..model.proposals import FileDiff
from ..model.safe_text import one_line, output_text, visible
from ..model.sessions import Session

FORMAT = 1


class JsonDocument:
    """One block on each line. It is ASCII, so no character in it is a control to a terminal."""

    def __init__(self) -> None:
        self._separator = ""

    def opening(self, session: Session) -> str:
        return f'{{"format": {FORMAT}, "session": {json.dumps(session.model_dump(mode="json"))}, "blocks": ['

    def add(self, blocks: Sequence[Block]) -> str:
        text = self._separator + ",".join("\n" + json.dumps(_whole(b).model_dump(mode="json")) for b in blocks)
        self._separator = ","
        return text.replace("\x7f", "\\u007f")

    def closing(self) -> str:
        return "\n]}\n"


class MarkdownDocument:
    """Prose is quoted and all else is fenced, so nothing that was said can end its block or pass for a heading."""

    def __init__(self) -> None:
        self._said: MessageBlock | None = None
        """It is held back until it is known not to go on in the next block."""

    def opening(self, session: Session) -> str:
        facts = {
            "Session": session.id,
            "Agent": " · ".join(filter(None, (session.runtime, session.model))),
            "Workspace": session.workspace,
            "Started": session.created_at.isoformat(timespec="seconds"),
        }
        return f"# {_plain(session.label)}\n\n" + "".join(f"- {name}: {_code(fact)}\n" for name, fact in facts.items())

    def add(self, blocks: Sequence[Block]) -> str:
        texts: list[str] = []
        for block in blocks:
            if isinstance(block, MessageBlock) and block.continues and self._said:
                self._said = self._said.model_copy(update={"text": self._said.text + block.text})
                continue
            texts.append(self.closing())
            if isinstance(block, MessageBlock):
                self._said = block
            else:
                texts.append(_section(_whole(block)))
        return "".join(texts)

    def closing(self) -> str:
        said, self._said = self._said, None
        return _section(said) if said and said.text.strip() else ""


def _whole(block: Block) -> Block:
    """With what was too large for the log put back."""
    if isinstance(block, ToolBlock):
        text, payload = _read(block.text, block.call.payload)
        call = block.call.model_copy(update={"diffs": _whole_diffs(block.call.diffs), "payload": payload})
        return block.model_copy(update={"call": call, "text": text})
    if isinstance(block, ProposalBlock):
        proposal = block.proposal.model_copy(update={"diffs": _whole_diffs(block.proposal.diffs)})
        return block.model_copy(update={"proposal": proposal})
    return block


def _whole_diffs(diffs: list[FileDiff]) -> list[FileDiff]:
    read = ((diff, *_read(diff.patch, diff.payload)) for diff in diffs)
    return [diff.model_copy(update={"patch": patch, "payload": payload}) for diff, patch, payload in read]


def _read(part: str, payload: str | None) -> tuple[str, str | None]:
    if payload:
        with suppress(FileNotFoundError):
            return Path(payload).read_bytes().decode(errors="replace"), None
    return part, payload


def _section(block: Block) -> str:
    return "".join(f"\n{paragraph}\n" for paragraph in _paragraphs(block) if paragraph)


def _paragraphs(block: Block) -> Iterator[str | None]:
    match block:
        case UserBlock():
            yield from (
                f"## Turn {block.turn}",
                "**Prompt**",
                _quoted(block.text),
                _listed("Attached", block.attachments),
            )
        case MessageBlock():
            yield from ("**Thought**" if block.kind == "thought" else "**Agent**", _quoted(block.text))
        case ToolBlock(call=call):
            ending = f", exit {call.exit_code}" if call.exit_code else ""
            yield f"**Tool** {_code(call.title)} ({call.status.replace('_', ' ')}{ending})"
            yield from (_listed("Paths", call.paths), _fenced(call.command, "sh"), *map(_diff, call.diffs))
            yield _fenced(output_text(block.text), "text")
        case PlanBlock():
            steps = (f"- [{'x' if e.status == 'completed' else ' '}] {_plain(e.content)}" for e in block.entries)
            yield from ("**Plan**", "\n".join(steps), _quoted(block.text))
        case ProposalBlock(proposal=proposal):
            decider = f", by {proposal.decided_by}" if proposal.decided_by else ""
            yield f"**Proposal {proposal.id}** {_code(proposal.title)} ({proposal.status}{decider})"
            yield from (_fenced(proposal.command, "sh"), _fenced(proposal.detail, "text"), *map(_diff, proposal.diffs))
            yield from (proposal.url and _code(proposal.url), _quoted(proposal.reason or ""))
        case NoticeBlock():
            yield from (f"**Foredeck** ({block.level})", _fenced(block.text, "text"))
        case _:
            summary = block.summary
            yield f"**Turn {summary.outcome.replace('_', ' ')}** after {summary.seconds:.1f} s"
            yield from (
                summary.error and _fenced(summary.error.message, "text"),
                _listed("Changed", summary.files_changed),
            )


def _diff(diff: FileDiff) -> str | None:
    return _fenced(f"--- {'/dev/null' if diff.created else diff.path}\n+++ {diff.path}\n{diff.patch}", "diff")


def _listed(what: str, names: Sequence[str]) -> str | None:
    return f"{what}: {', '.join(map(_code, names))}" if names else None


def _quoted(text: str) -> str | None:
    return "\n".join(f"> {line}" if line else ">" for line in visible(text).strip("\n").split("\n")) if text else None


def _fenced(text: str | None, language: str) -> str | None:
    if not text:
        return None
    fence, body = _ticks(text, 3), visible(text).removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def _code(text: str) -> str:
    ticks, space = _ticks(text, 1), " " * ("`" in text or not text)
    return f"{ticks}{space}{one_line(text)}{space}{ticks}"


def _ticks(text: str, least: int) -> str:
    """More backticks in a row than the text has."""
    return "`" * max(least, max(map(len, re.findall("`+", text)), default=0) + 1)


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#&~|]", r"\\\g<0>", one_line(text))
