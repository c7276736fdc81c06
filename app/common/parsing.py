"""From words to a request, for a command line and a slash command alike."""

import difflib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import click

from ...backend.commands.base import AnyCommand, Parameter, parameters
from ...backend.commands.table import COMMANDS, GROUPS, LISTED, SHORT_FORMS, children
from ...backend.errors import Code, ForedeckError

PATHS = {*COMMANDS, *GROUPS}


def unknown_command(group: str, word: str, program: str = "foredeck ") -> ForedeckError:
    typed = f"{group} {word}".strip()
    endings = {path.rpartition(" ")[2]: path for path in reversed(LISTED)} | {
        s: c.spec.path for s, c in SHORT_FORMS.items()
    }
    known = {**({} if group else endings), **{name: f"{group} {name}".strip() for name in children(group)}}
    near = [known[name] for name in difflib.get_close_matches(word, known, 1, 0.5)]
    message = f"There is no command `{typed}`." + (f" Did you mean `{program}{near[0]}`?" if near else "")
    suggestion = f"{program}{near[0]}" if near else " ".join(filter(None, ("foredeck", group, "--help")))
    return ForedeckError(Code.UNKNOWN_COMMAND, message, suggested_command=suggestion)


def read_words(command: type[AnyCommand], words: Sequence[str], extra: Sequence[Parameter] = ()) -> dict[str, Any]:
    """The fields that the words give, as typed. `extra` are flags to take besides the command's own."""
    offered = {parameter.name: parameter for parameter in (*extra, *parameters(command))}
    try:
        given: Mapping[str, Any] = _parser(command, tuple(extra)).make_context(command.spec.path, list(words)).params
    except click.UsageError as error:
        message = error.format_message().rstrip(".") + "."
        if isinstance(error, click.NoSuchOption) and not error.possibilities and any(p.words for p in offered.values()):
            message += " Put `--` before a text that starts with a dash."
        raise ForedeckError(
            Code.VALIDATION, message, suggested_command=f"foredeck {command.spec.path} --help"
        ) from None
    return {
        name: " ".join(value) if offered[name].words else list(value) if offered[name].is_list else value
        for name, value in given.items()
        if value not in (None, (), False)
    }


@cache
def _parser(command: type[AnyCommand], extra: tuple[Parameter, ...]) -> click.Command:
    """click only splits the words. Types and required fields are the request model's to check."""
    own = {parameter.name for parameter in parameters(command)}
    offered = (*parameters(command), *(parameter for parameter in extra if parameter.name not in own))
    return click.Command(command.spec.path, params=[_click_parameter(p) for p in offered], add_help_option=False)


def _click_parameter(parameter: Parameter) -> click.Parameter:
    if parameter.positional:
        return click.Argument([parameter.name], required=False, nargs=-1 if parameter.words or parameter.is_list else 1)
    names = [parameter.label, *filter(None, [parameter.marker.letter]), parameter.name]
    return click.Option(names, is_flag=parameter.is_switch or None, multiple=parameter.is_list)
