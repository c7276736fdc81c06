"""Which of an agent's options stands for yes, and which for no. They are chosen by kind, never by place."""

from ..model.proposals import ProposalOption


def is_question(options: list[ProposalOption]) -> bool:
    """Several ways to say yes once are really a choice between answers."""
    return len({option.name for option in options if option.kind == "allow_once"}) > 1


def yes(options: list[ProposalOption], *, or_always: bool) -> ProposalOption | None:
    """`allow_always` is a last resort: it makes some agents write settings into the workspace and stop asking."""
    once, always = ([option for option in options if option.kind == kind] for kind in ("allow_once", "allow_always"))
    if once:
        return None if is_question(options) else once[0]
    return always[0] if or_always and len(always) == 1 else None


def no(options: list[ProposalOption]) -> ProposalOption | None:
    kinds = ("reject_once", "reject_always")
    return next((option for kind in kinds for option in options if option.kind == kind), None)


def named(options: list[ProposalOption], text: str) -> ProposalOption | None:
    by_name = [option for option in options if option.name.casefold() == text.casefold()]
    return next((option for option in options if option.id == text), by_name[0] if len(by_name) == 1 else None)
