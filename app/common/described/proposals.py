from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.proposals import Decided, ListRules
from ....backend.model.base import Model, Page
from ....backend.model.proposals import Proposal, Rule
from ....widgets.drawing.layout import Cell, badge, lines
from ....widgets.drawing.plain import how_to_answer, proposal_text
from ....widgets.drawing.wording import age, proposal_badge
from ..listings import Layout, laid_out, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Page():
            return paged(_RULES if isinstance(command, ListRules) else PROPOSALS, result, width)
        case Proposal():
            return proposal_lines(result)
        case Decided():
            return _decided(result)
        case Rule():
            return laid_out(_RULES, [result], width)
        case _:
            return None


def proposal_lines(proposal: Proposal) -> Text:
    return lines(
        [proposal_text(proposal), Text(how_to_answer(proposal), "dim") if proposal.status == "pending" else None]
    )


def _decided(decided: Decided) -> Text:
    proposal = decided.proposal
    delivery = {
        "applied": "Foredeck carried out your version itself.",
        "instructed": "The original was rejected, and your words go to the agent as its next instruction.",
    }
    heading = Text.assemble(badge(proposal_badge(proposal)), ": ", lines([proposal.title]))
    saved = [Text("Saved:", "dim"), laid_out(_RULES, decided.rules, 0)] if decided.rules else []
    return lines([heading, delivery.get(decided.delivery or ""), *saved])


def _proposal_row(proposal: Proposal) -> Sequence[Cell]:
    title, since = "(stale) " * proposal.stale + proposal.title, age(proposal.created_at)
    return str(proposal.id), badge(proposal_badge(proposal)), proposal.session_label, (since, "dim"), title


def _rule_row(rule: Rule) -> Sequence[Cell]:
    where = f"session {rule.session}" if rule.session else rule.project or "everywhere"
    effect = (rule.effect, "green" if rule.effect == "allow" else "red")
    return (rule.id, "dim"), effect, rule.kind or "", rule.command or "", rule.path or "", rule.tool or "", where


PROPOSALS = Layout("Nothing here.", ("ID", "STATUS", "SESSION", "AGE", "WHAT"), _proposal_row, ("AGE", "SESSION"))
_RULES = Layout("No rules.", ("ID", "EFFECT", "KIND", "COMMAND", "PATH", "TOOL", "WHERE"), _rule_row)
