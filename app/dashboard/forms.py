"""A form for any command, made from its request model."""

import shlex
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar

from ...backend.commands.base import SESSION_IN_USE, AnyCommand, Paging, Parameter, build, parameters
from ...backend.commands.completion import Complete
from ...backend.errors import Code, ForedeckError
from ...backend.model.proposals import Answer, FormField
from ...backend.model.sessions import Choice
from ...widgets.dialogs.form import FormDialog
from ..common.slash import names_agent_instead
from ..common.values import live_values
from .desk import Desk

C = TypeVar("C", bound=AnyCommand)
T = TypeVar("T")

_NOT_ASKED = {*Paging.model_fields, "yes", "trust"}
"""A list is shown whole, and a yes is asked for when it is needed."""
_TYPES: dict[object, Literal["boolean", "integer", "number"]] = {bool: "boolean", int: "integer", float: "number"}


def asked(command: type[AnyCommand]) -> list[Parameter]:
    return [parameter for parameter in parameters(command) if parameter.name not in _NOT_ASKED]


def form_field(parameter: Parameter, value: Any = None) -> FormField:
    usual = None if parameter.required or parameter.is_list or parameter.takes_json else parameter.info.default
    if parameter.choices and value not in parameter.choices:
        value = None
    return FormField(
        id=parameter.name,
        title=parameter.name.replace("_", " ").capitalize(),
        description=parameter.marker.help.replace("Repeat it for more.", "Put spaces between several."),
        type=_TYPES.get(parameter.type, "string"),
        required=parameter.required,
        default=usual if value is None else value,
        choices={choice: choice for choice in parameter.choices},
        secret=parameter.marker.secret,
    )


async def run_form(
    desk: Desk,
    command: type[C],
    carry_out: Callable[[C], Awaitable[T]],
    title: str = "",
    *,
    given: Mapping[str, Any] = {},
    fixed: Mapping[str, Any] = {},
    first: Sequence[str] = (),
) -> T | None:
    """`given` is filled in and `fixed` is not asked for. After a failure the form comes back as it was, with why."""
    in_order = sorted(asked(command), key=lambda parameter: parameter.name not in first)
    offered = {parameter.name: parameter for parameter in in_order if parameter.name not in fixed}
    about, place = "" if title else command.summary(), desk.place

    def request(values: Mapping[str, Answer]) -> C:
        fields = {name: _value(offered[name], value) for name, value in values.items() if value != ""}
        for parameter in offered.values():
            if parameter.marker is SESSION_IN_USE and place.session and not names_agent_instead(command, fields):
                fields.setdefault(parameter.name, place.session)
        return build(command, {**{name: value for name, value in fixed.items() if value is not None}, **fields})

    async def check(values: dict[str, Answer]) -> str | None:
        try:
            request(values)
        except ForedeckError as error:
            return error.message
        return None

    async def suggest(name: str, typed: str, values: Mapping[str, Answer]) -> list[Choice]:
        if source := offered[name].marker.complete:
            agent = str(values.get("agent") or "") or None
            wanted = Complete(source=source, text=typed, agent=agent, session=None if agent else place.session)
            with suppress(ForedeckError):
                found = await live_values(desk.backend, command, name, wanted)
                return [Choice(id=value.id, name=value.id, description=value.help or None) for value in found]
        return []

    while True:
        fields = [
            _named(desk, form_field(parameter, given.get(name)), parameter) for name, parameter in offered.items()
        ]
        form = FormDialog(title or command.spec.path, fields, about=about, suggest=suggest, submit=check)
        if (values := await desk.dialogs.ask(about or title, form)) is None:
            return None
        try:
            return await carry_out(request(values))
        except ForedeckError as error:
            if error.details.get("field") not in offered:
                raise
            given, about = values, f"✗ {error.message}"


def _named(desk: Desk, field: FormField, parameter: Parameter) -> FormField:
    if parameter.marker is not SESSION_IN_USE or not desk.session:
        return field
    return field.model_copy(update={"description": f"A session's id or name. By default, {desk.session.label}."})


def _value(parameter: Parameter, value: Answer) -> Answer:
    try:
        return shlex.split(value) if parameter.is_list and isinstance(value, str) else value
    except ValueError:
        raise ForedeckError(Code.VALIDATION, f"{parameter.name}: a quote is not closed.") from None
