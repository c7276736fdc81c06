"""`/edit` and `/answer` with nothing after them: the person's version, or their answers, are asked for."""

import os

from ...backend.adapter.base import Backend
from ...backend.commands.proposals import AnswerProposal, Decided, EditProposal, ShowProposal
from ...backend.errors import Code, ForedeckError
from ...backend.model.proposals import FormField
from ...backend.model.sessions import Choice
from ...widgets.drawing.layout import lines
from ..common.remedies import call_asking
from . import programs
from .asker import Person
from .painter import Painter

_SKIP = Choice(id="\0", name="(leave it out)")


async def edit_in_editor(backend: Backend, command: EditProposal, person: Person, painter: Painter) -> Decided:
    proposal = await backend.call(ShowProposal(id=command.id))
    if not proposal.editable or proposal.original is None:
        return await backend.call(command)  # It fails, and says why.
    is_command = proposal.editable == "command"
    extension = ".sh" if is_command else "".join(os.path.splitext(diff.path)[1] for diff in proposal.diffs[:1])
    await painter.paint()
    async with person.terminal():
        version = await programs.edit(proposal.original, extension if extension[1:].isalnum() else ".txt")
    if is_command and version:
        version = version.replace("\r\n", "\n").strip()
    if version is None or version == proposal.original or (is_command and not version):
        raise _left_waiting(command.id, "Nothing was changed")
    try:
        return await call_asking(backend, command.model_copy(update={proposal.editable: version}), person)
    except ForedeckError:
        painter.say("Your version was not used. It was:", "attention")
        painter.print(lines([version]))
        raise


async def answer_inline(backend: Backend, command: AnswerProposal, person: Person, painter: Painter) -> Decided:
    proposal = await backend.call(ShowProposal(id=command.id))
    if proposal.status != "pending" or not (proposal.fields or proposal.options):
        return await backend.call(command)
    if proposal.kind != "form":
        choices = [Choice(id=option.id, name=option.name) for option in proposal.options]
        if (option := await person.choose(proposal.title, choices)) is None:
            raise _left_waiting(command.id, "No answer was given")
        return await call_asking(backend, command.model_copy(update={"answers": [option]}), person)
    given: dict[str, list[str]] = {}
    to_ask = proposal.fields
    while True:
        for field in to_ask:
            if (values := await _ask(field, person)) is None:
                raise _left_waiting(command.id, "No answer was given")
            given[field.id] = values
        answers = {id: values for id, values in given.items() if values}
        try:
            return await backend.call(command.model_copy(update={"values": answers}))
        except ForedeckError as error:  # The backend judges the values; only the one that it refuses is asked again.
            if not (to_ask := [field for field in proposal.fields if field.id == error.details.get("field")]):
                raise
            painter.say(error.message, "bad")


async def _ask(field: FormField, person: Person) -> list[str] | None:
    """No values leaves the field to its default. None backs out."""
    question = " · ".join(filter(None, (field.title, field.description)))
    skip = _SKIP if field.default is None else Choice(id=_SKIP.id, name=f"(the default, {field.default})")
    may_skip = not field.required or field.default is not None
    offered = {"yes": "yes", "no": "no"} if field.type == "boolean" else field.choices
    if offered and field.type != "array":
        choices = [Choice(id=value, name=label) for value, label in offered.items()]
        chosen = await person.choose(question, choices + [skip] * may_skip)
        return None if chosen is None else [] if chosen == skip.id else [chosen]
    notes = [
        f"any of {', '.join(offered.values())}" if offered else "",
        "with commas between" * (field.type == "array"),
        ("optional" if field.default is None else f"default {field.default}") * may_skip,
    ]
    hint = "; ".join(filter(None, notes))
    if (typed := await person.ask_text(f"{question} ({hint})" if hint else question)) is None:
        return None
    return [value.strip() for value in (typed.split(",") if field.type == "array" else [typed]) if value.strip()]


def _left_waiting(proposal_id: int, why: str) -> ForedeckError:
    return ForedeckError(Code.CANCELLED, f"{why}, so proposal {proposal_id} still waits.")
