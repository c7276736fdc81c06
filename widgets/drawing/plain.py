"""Proposals and transcripts as simple styled text, for a shell."""

from collections.abc import Iterable

from rich.text import Text

from ...backend.model.blocks import (
    Block,
    MessageBlock,
    NoticeBlock,
    PlanBlock,
    ProposalBlock,
    ToolBlock,
    ToolCall,
    UserBlock,
)
from ...backend.model.proposals import FileDiff, FormField, Proposal
from ...backend.model.safe_text import one_line, visible
from .layout import TONES, badge, lines, table
from .wording import PLAN_MARKS, TOOL_BADGES, proposal_badge, turn_badge

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_NOTICE_STYLES = {"info": "dim", "warning": "yellow", "error": "red"}


def diff_counts(diffs: Iterable[FileDiff]) -> Text:
    counts = [(diff.added, diff.removed) for diff in diffs]
    if not counts:
        return Text()
    return Text.assemble((f"  +{sum(a for a, _ in counts)}", "green"), (f" −{sum(r for _, r in counts)}", "red"))


def diff_text(diff: FileDiff) -> Text:
    heading = Text(one_line(diff.path) + (" (new file)" if diff.created else ""), "bold")
    body = [Text(line, _DIFF_STYLES.get(line[:1], "")) for line in visible(diff.patch).removesuffix("\n").split("\n")]
    return lines([heading, *body, Text(f"… the whole patch is in {diff.payload}", "dim") if diff.payload else None])


def proposal_text(proposal: Proposal) -> Text:
    """All that a person needs in order to answer."""
    heading = Text.assemble(
        (f"Proposal {proposal.id}", "bold"),
        f" · {one_line(proposal.session_label)} · ",
        badge(proposal_badge(proposal)),
    )
    parts: list[Text | str | None] = [heading, None if proposal.title == proposal.command else proposal.title]
    if proposal.command is not None:
        parts += [Text("$ " + visible(proposal.command), "bold"), Text(f"in {one_line(proposal.cwd or '')}", "dim")]
    shown = {diff.path for diff in proposal.diffs}
    parts += [
        Text(one_line(path), "dim") for path in proposal.paths if path not in shown and path not in proposal.title
    ]
    parts += [proposal.detail or None, proposal.url, *map(diff_text, proposal.diffs)]
    if proposal.stale:
        parts.append(Text("This diff is stale: a file has changed since it was proposed.", "yellow"))
    if proposal.fields:
        parts.append(
            table(
                (),
                [(field.id, (_expected(field), "dim"), field.description or field.title) for field in proposal.fields],
            )
        )
    if needs_option(proposal):
        parts.append(table((), [(option.id, option.name, (option.kind, "dim")) for option in proposal.options]))
    return lines([*parts, proposal.reason])


def needs_option(proposal: Proposal) -> bool:
    """Whether a plain yes or no leaves out some of what the agent offers."""
    kinds = {option.kind for option in proposal.options}
    unusual = (
        kinds - {"allow_once", "allow_always", "reject_once", "reject_always"} or proposal.tool_kind == "switch_mode"
    )
    return bool(kinds) and (proposal.kind == "choice" or "allow_once" not in kinds or bool(unusual))


def how_to_answer(proposal: Proposal, program: str = "foredeck proposal ") -> str:
    if proposal.kind == "form":
        yes = f"answer {proposal.id} " + " ".join(f"{one_line(field.id)}=…" for field in proposal.fields)
    else:
        yes = f"answer {proposal.id} OPTION" if needs_option(proposal) else f"approve {proposal.id}"
    return f"{program}{yes}   or   {program}reject {proposal.id}"


def tool_line(call: ToolCall) -> Text:
    shown = TOOL_BADGES[call.status]
    line = Text.assemble((shown.mark, TONES[shown.tone]), " ", one_line(call.title), diff_counts(call.diffs))
    notes = [
        shown.word if call.status in ("failed", "unfinished") else "",
        f"exit {call.exit_code}" if call.exit_code else "",
    ]
    return line.append("".join(f" · {note}" for note in notes if note), "dim")


def block_text(block: Block) -> Text:
    match block:
        case UserBlock():
            return lines(
                [
                    Text("❯ " + visible(block.text), "bold"),
                    *(Text(f"  + {one_line(p)}", "dim") for p in block.attachments),
                ]
            )
        case MessageBlock():
            return Text(visible(block.text).strip("\n"), "dim italic" if block.kind == "thought" else "")
        case ToolBlock():
            return tool_line(block.call)
        case PlanBlock():
            return lines([block.text or None, *(f"{PLAN_MARKS.get(e.status, '·')} {e.content}" for e in block.entries)])
        case ProposalBlock(proposal=proposal):
            reason = f" · {one_line(proposal.reason)}" if proposal.reason else ""
            return Text.assemble(
                badge(proposal_badge(proposal)),
                f": {one_line(proposal.title)}",
                (f" · proposal {proposal.id}{reason}", "dim"),
            )
        case NoticeBlock():
            return Text(visible(block.text), _NOTICE_STYLES[block.level])
        case _:
            error = block.summary.error
            stderr = error and str(error.details.get("stderr") or "")
            more = Text(visible(stderr), "dim") if stderr and "\n" in stderr else None
            return lines([Text(*badge(turn_badge(block.summary))), error and Text(visible(error.message), "red"), more])


def _expected(field: FormField) -> str:
    kind = " | ".join(field.choices) or {"boolean": "yes | no", "string": "text", "array": "texts"}.get(
        field.type, field.type
    )
    default = "" if field.default is None else f", default {field.default}"
    return (
        kind
        + (", several" if field.choices and field.type == "array" else "")
        + (default or ", required" * field.required)
    )
