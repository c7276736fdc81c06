"""From words to a request, for a command line and a slash command alike."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...backend.commands.base import AnyCommand, Parameter, parameters
from ...backend.commands.manual import unknown_command
from ...backend.commands.table import COMMANDS, GROUPS
from ...backend.errors import Code, ForedeckError

__all__ = ["PATHS", "next_parameter", "offered_to", "read_words", "split_words", "unknown_command"]

PATHS = {*COMMANDS, *GROUPS}

_BARE_NAME = "bare_name"
"""Where --name is required, the flag itself may be left out: `agent create reviewer`."""


def offered_to(command: type[AnyCommand] | None, extra: Sequence[Parameter] = ()) -> list[Parameter]:
    """A command's own parameters, then those of `extra` that it does not declare itself."""
    own = parameters(command) if command else ()
    names = {parameter.name for parameter in own}
    return [*own, *(parameter for parameter in extra if parameter.name not in names)]


def read_words(command: type[AnyCommand], words: Sequence[str], extra: Sequence[Parameter] = ()) -> dict[str, Any]:
    """The fields that the words give, as typed. `extra` are flags to take besides the command's own."""
    texts = {parameter.name for parameter in parameters(command) if parameter.words}
    given = split_words(command, words, extra)
    return {name: " ".join(value) if name in texts else value for name, value in given.items()}


def split_words(command: type[AnyCommand], words: Sequence[str], extra: Sequence[Parameter] = ()) -> dict[str, Any]:
    """The same, but a text is still the list of its words."""
    import click

    try:
        given: dict[str, Any] = _parser(command, tuple(extra)).make_context(command.spec.path, list(words)).params
    except click.UsageError as error:
        message = error.format_message()
        message += "." * (not message.endswith((".", "?", "?)")))
        takes_text = any(parameter.words for parameter in parameters(command))
        if isinstance(error, click.NoSuchOption) and not error.possibilities and takes_text:
            message += " Put `--` before a text that starts with a dash."
        raise ForedeckError(
            Code.VALIDATION, message, suggested_command=f"foredeck {command.spec.path} --help"
        ) from None
    if bare := given.pop(_BARE_NAME, None):
        if given["name"] is not None:
            raise ForedeckError(Code.VALIDATION, f"{bare!r} is one word too many: --name is given.", field="name")
        given["name"] = bare
    several = {parameter.name for parameter in offered_to(command, extra) if parameter.words or parameter.is_list}
    return {
        name: list(value) if name in several else value
        for name, value in given.items()
        if value not in (None, (), False)
    }


def next_parameter(
    command: type[AnyCommand] | None, words: Sequence[str], extra: Sequence[Parameter] = ()
) -> Parameter | None:
    """The one whose value the next word would be."""
    offered = offered_to(command, extra)
    valued = {name: p for p in offered if not (p.positional or p.is_switch) for name in (p.label, p.marker.letter)}
    positional, awaited = [parameter for parameter in offered if parameter.positional], None
    for word in words:
        if awaited or (word.startswith("-") and word != "-"):
            awaited = None if awaited else valued.get(word)
        elif positional and not (positional[0].words or positional[0].is_list):
            del positional[0]
    return awaited or next(iter(positional), None)


@cache
def _parser(command: type[AnyCommand], extra: tuple[Parameter, ...]) -> Any:
    """click only splits the words. Types and required fields are the request model's to check."""
    import click

    def declared(parameter: Parameter) -> click.Parameter:
        if parameter.positional:
            count = -1 if parameter.words or parameter.is_list else 1
            return click.Argument([parameter.name], required=False, nargs=count)
        names = [parameter.label, *filter(None, [parameter.marker.letter]), parameter.name]
        return click.Option(names, is_flag=parameter.is_switch or None, multiple=parameter.is_list)

    params = [declared(parameter) for parameter in offered_to(command, extra)]
    own = parameters(command)
    if any(p.label == "--name" and p.required for p in own) and not any(
        p.words or p.is_list for p in own if p.positional
    ):
        params.append(click.Argument([_BARE_NAME], required=False))
    return click.Command(command.spec.path, params=params, add_help_option=False)
