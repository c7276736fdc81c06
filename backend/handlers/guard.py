"""An agent's call that would widen its powers waits here for a person. No rule or approval level answers for them."""

from typing import Any, cast

from .. import redaction
from ..caller import CONVERSATION
from ..commands.base import Done
from ..commands.guard import AskPerson
from ..errors import Code, ForedeckError
from ..proposals.inbox import Subject
from ..store.payloads import INLINE_LIMIT
from .call import Call, at_store


@at_store.of(AskPerson)
async def ask_person(request: AskPerson, call: Call) -> Done:
    session = call.sessions.by_id.get(call.caller.env.get(CONVERSATION, ""))
    if not (session and session.link.agent):
        message = f"`{request.path}` needs a person's approval, and this call belongs to no running session."
        raise ForedeckError(Code.FORBIDDEN, message)
    detail = "\n".join([*_lines(request.fields), f"from: {call.caller.cwd}"])
    if len(detail) > INLINE_LIMIT:
        message = f"A call that a person must approve can hold {INLINE_LIMIT:,} characters, so that they see all of it."
        raise ForedeckError(Code.VALIDATION, message)
    gate, subject = session.link.client.gate, Subject()
    proposal = gate.draft(subject, kind="permission", title=f"Let it run `foredeck {request.path}`", detail=detail)
    decision = await gate.decide(proposal, subject)
    if decision.status != "approved":
        message = f"Proposal {proposal.id} was {decision.status}. {decision.reason or ''}".strip()
        raise ForedeckError(Code.FORBIDDEN, message, proposal=proposal.id, status=decision.status)
    return Done(message=f"Proposal {proposal.id} was approved.")


def _lines(fields: dict[str, Any], indent: str = "") -> list[str]:
    """All but secrets: a variable such as NODE_OPTIONS runs code, so the person must see its value."""
    found: list[str] = []
    for name, value in fields.items():
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(cast("list[Any]", value), 1)}
        if isinstance(value, dict):
            found += [f"{indent}{name}:", *_lines(cast("dict[str, Any]", value), indent + "  ")]
        else:
            redaction.remember(redaction.secrets_in({name: str(value)}))
            found.append(f"{indent}{name}: " + str(value).replace("\n", f"\n{indent}  | "))
    return found
