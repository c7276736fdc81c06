"""An agent's call that would widen its powers waits here for a person. No rule or approval level answers for them."""

import re
from typing import Any, cast

from ..caller import CONVERSATION
from ..commands.base import Done
from ..commands.guard import AskPerson
from ..errors import Code, ForedeckError
from ..model.server_secrets import spans
from ..proposals.inbox import Subject
from ..redaction import MASK, secrets_in
from ..store.payloads import INLINE_LIMIT
from .call import Call, at_store

_ONE_WORD = re.compile(r"(?i:bearer |basic |token )?\S+")
_FIRST_WORD = re.compile(r"(?i:bearer |basic |token )?([^\s;&|<>()`$]+)")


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
    found, before = list[str](), ""
    for name, value in fields.items():
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(cast("list[Any]", value), 1)}
        label = f"{indent}{name if name.isprintable() else ascii(name)}:"
        if isinstance(value, dict):
            found += [label, *_lines(cast("dict[str, Any]", value), indent + "  ")]
        else:
            found.append(f"{label} " + _masked(name, str(value), before).replace("\n", f"\n{indent}  | "))
            before = str(value)
    return found


def _masked(name: str, value: str, before: str) -> str:
    """The agent chooses what looks like a secret. So one is masked only where it stands, and only for one word."""
    is_secret = value in secrets_in({name: value}) and _ONE_WORD.fullmatch(value)
    words = (_FIRST_WORD.match(value, span.start, span.end) for span in spans(value, before) if span.is_sure)
    letters = list(value)
    for start, end in [(0, len(value))] if is_secret else [word.span(1) for word in words if word]:
        letters[start:end] = MASK * (end - start)
    return "".join(letters)
