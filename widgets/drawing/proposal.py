"""All that a person needs in order to answer a proposal."""

from ...backend.model.proposals import Proposal
from ...backend.model.safe_text import one_line
from .diff import diff_parts
from .parts import GAP, Part
from .plain import needs_option
from .prose import command_parts, text_parts

STALE = "This diff is stale: a file has changed since it was proposed."


def proposal_parts(proposal: Proposal, options: list[Part] | None = None) -> list[Part]:
    """The body, without the title. `options` is what `option_parts` gave, for a caller that needs to know them."""
    options = option_parts(proposal) if options is None else options
    parts = text_parts(STALE, "attention", mark="! ", style="bold") if proposal.stale else []
    if proposal.command is not None:
        parts += command_parts(proposal.command)
        parts += text_parts(f"in {one_line(proposal.cwd)}" if proposal.cwd else "", "muted", mark="  ")
    in_diffs = {diff.path for diff in proposal.diffs}
    parts += text_parts("\n".join(one_line(path) for path in proposal.paths if path not in in_diffs))
    parts += text_parts(proposal.detail.strip("\n"))
    parts += text_parts(one_line(proposal.url or ""), "accent")
    for place, diff in enumerate(proposal.diffs):
        parts += [GAP, *diff_parts(diff)] if place else diff_parts(diff)
    for field in proposal.fields:
        choices = f" ({', '.join(field.choices.values())})" if field.choices else ""
        about = f": {field.description}" if field.description and field.description != field.title else ""
        parts += text_parts(field.title + about + choices, mark="• ", mark_tone="muted")
    is_long = proposal.diffs or len(proposal.detail) > 400 or proposal.detail.count("\n") > 4
    return (
        [*options, GAP, *parts] if options and is_long else parts + options
    )  # A long body would push them out of view.


def option_parts(proposal: Proposal) -> list[Part]:
    """A part for each option, numbered from 1, if a plain yes or no will not do."""
    options = proposal.options if proposal.status == "pending" and needs_option(proposal) else []
    return [
        text_parts(one_line(option.name or option.id)[:1000] or "?", mark=f"{number} ", mark_tone="accent")[0]
        for number, option in enumerate(options, 1)
    ]


def offers(proposal: Proposal) -> dict[str, str]:
    """The ways to answer besides a numbered option, each with its word, the most usual first."""
    if proposal.status != "pending":
        return {}
    if proposal.kind == "form":
        return {"open": "answer", "reject": "decline"}
    if proposal.kind == "link":
        return {"allow": "accept", "reject": "decline", "copy": "copy the link"}
    if needs_option(proposal):
        return {"reject": "reject", "reason": "say why", "open": "list"}
    edit = {"edit": "edit"} if proposal.command is not None or len(proposal.diffs) == 1 else {}
    return {"allow": "allow", "always": "always", "reject": "reject", "reason": "say why", **edit, "rule": "rule"}
