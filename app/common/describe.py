"""Each command's result in words, for a person. The forms are in `described`, under each feature's name."""

from importlib import import_module
from importlib.util import find_spec

from rich.text import Text

from ...backend.commands.base import AnyCommand, Done
from ...backend.model.base import Model
from ...backend.model.boundaries import RunPreview
from ...backend.model.sessions import TurnResult
from ...widgets.drawing.layout import facts, lines

_SHARED: dict[type[Model], str] = {RunPreview: "drift", TurnResult: "turns"}
"""Results that several features give, and the one that has their form."""


def describe(command: AnyCommand, result: Model, width: int = 0) -> Text:
    if isinstance(result, Done):
        return lines([result.message])
    forms = f"{__package__}.described.{_SHARED.get(type(result), command.feature())}"
    if find_spec(forms) and (text := import_module(forms).describe(command, result, width)) is not None:
        return text
    if not command.spec.hidden:
        raise LookupError(f"{forms} has no form for {type(result).__name__}")
    return facts((name, str(value)) for name, value in result)
