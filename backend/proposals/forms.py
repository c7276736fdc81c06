"""An agent's structured question as fields, and a person's answers as the values that it asked for."""

import math
from collections.abc import Mapping
from typing import Any

from ..acp.wire import Wire
from ..errors import Code, ForedeckError
from ..model.proposals import Answer, FormField

_YES_OR_NO = {"true": True, "yes": True, "y": True, "on": True, "false": False, "no": False, "n": False, "off": False}


class _Titled(Wire):
    const: str
    title: str = ""


class _Property(Wire):
    type: Any = "string"
    title: str | None = None
    description: str | None = None
    default: Answer | None = None
    enum: list[str] = []
    one_of: list[_Titled] = []
    any_of: list[_Titled] = []
    items: "_Property | None" = None
    minimum: float | None = None
    maximum: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_items: int | None = None
    max_items: int | None = None


class _Schema(Wire):
    properties: dict[str, _Property] = {}
    required: list[str] = []


def fields_of(requested_schema: Mapping[str, Any]) -> list[FormField]:
    schema = _Schema.model_validate(requested_schema)
    return [_field(name, given, name in schema.required) for name, given in schema.properties.items()]


def _field(name: str, given: _Property, required: bool) -> FormField:
    values = given.items or given
    titled = {choice.const: choice.title or choice.const for choice in values.one_of + values.any_of}
    return FormField(
        id=name,
        title=given.title or name,
        description=given.description,
        type=given.type if given.type in ("number", "integer", "boolean", "array") else "string",
        required=required,
        default=given.default,
        choices=titled or {value: value for value in values.enum},
        minimum=next((n for n in (given.minimum, given.min_length, given.min_items) if n is not None), None),
        maximum=next((n for n in (given.maximum, given.max_length, given.max_items) if n is not None), None),
    )


def read_answers(fields: list[FormField], typed: list[str], values: Mapping[str, Answer]) -> dict[str, Answer]:
    """Checked answers, from `FIELD=VALUE` words and from values that already have a type."""
    by_id = {field.id: field for field in fields}
    given: dict[str, list[Any]] = {
        name: list(value) if isinstance(value, list) else [value] for name, value in values.items()
    }
    for word in typed:
        name, equals, value = word.partition("=")
        if len(fields) == 1 and not (equals and name in by_id):
            name, value = fields[0].id, word
        given.setdefault(name, []).append(value)
    if unknown := given.keys() - by_id.keys():
        raise _invalid(min(unknown), f"there is no such field. Give FIELD=VALUE for: {', '.join(by_id)}")
    answers: dict[str, Answer] = {}
    for field in fields:
        if field.id in given:
            answers[field.id] = _answer(field, given[field.id])
        elif field.default is not None:
            answers[field.id] = field.default
        elif field.required:
            raise ForedeckError(Code.MISSING_INPUT, f"{field.id}=VALUE is needed.", field=field.id, hint=field.title)
    return answers


def _answer(field: FormField, given: list[Any]) -> Answer:
    if field.type != "array" and len(given) != 1:
        raise _invalid(field.id, "it takes one value")
    if field.type == "boolean":
        if (flag := _YES_OR_NO.get(str(given[0]).lower())) is None:
            raise _invalid(field.id, "it takes yes or no")
        return flag
    answer: Answer
    if field.type in ("number", "integer"):
        try:
            answer = size = int(str(given[0])) if field.type == "integer" else float(given[0])
        except ValueError:
            answer = size = math.nan
        if not math.isfinite(size):
            raise _invalid(field.id, f"it takes {'a whole' if field.type == 'integer' else 'a'} number")
    else:
        texts = [_choice(field, str(text)) for text in given]
        answer = texts if field.type == "array" else texts[0]
        size = len(answer)
    what = {"array": "the number of values", "string": "its length"}.get(field.type, "it")
    if field.minimum is not None and size < field.minimum:
        raise _invalid(field.id, f"{what} must be at least {field.minimum:g}")
    if field.maximum is not None and size > field.maximum:
        raise _invalid(field.id, f"{what} must be at most {field.maximum:g}")
    return answer


def _choice(field: FormField, text: str) -> str:
    if not field.choices or text in field.choices:
        return text
    for value, label in field.choices.items():
        if text.casefold() in (value.casefold(), label.casefold()):
            return value
    raise _invalid(field.id, f"it takes one of: {', '.join(field.choices)}")


def _invalid(name: str, why: str) -> ForedeckError:
    return ForedeckError(Code.VALIDATION, f"{name}: {why}.", field=name)
