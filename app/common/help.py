"""Help for a person, laid out like a manual page and made from the command table."""

import textwrap
from collections.abc import Iterable, Mapping

from rich.text import Text

from ...backend.commands.base import AnyCommand, Parameter, parameters
from ...backend.commands.table import COMMANDS, GROUPS, children
from ...widgets.drawing.layout import lines
from .flags import GlobalFlags

_WIDEST = 100
_INDENT = "  "
_ABOUT = (
    "Foredeck runs your coding agents from one terminal: Claude, Codex, Gemini, OpenCode, or anything that speaks the "
    "Agent Client Protocol. With no command it opens the dashboard. Sessions live in a daemon, so closing a window "
    "ends nothing."
)
_EXAMPLES = ("demo", "--agent claude", "run 'Why does the login test fail?' --agent codex", "proposal list --json")
_FORMATS = "text, json, yaml or toml, by --format; the default is {}. --stream gives NDJSON or YAML documents."
EXIT_CODES = {
    "0": "Success, or help.",
    "1": "Failure: the agent crashed or reported an error, a conflict, I/O.",
    "2": "Usage or validation.",
    "3": "The turn was blocked: a proposal was rejected because no one was there to answer.",
    "4": "The agent needs a login.",
    "124, 130": "Timed out; cancelled.",
}


def help_page(path: str, width: int = 0) -> Text:
    """For a command, a group, or with "" the whole program."""
    width = min(width or _WIDEST, _WIDEST)
    command, name = COMMANDS.get(path), f"foredeck {path}".strip()
    if command:
        summary, about = command.summary(), command.description()
        examples: Iterable[str] = command.spec.examples
        options = [
            _pairs(option_help(parameters(command)), width),
            _paragraphs("Global flags: see `foredeck --help`.", width),
        ]
    else:
        summary = GROUPS.get(path, "One terminal for all your coding agents.")
        about = summary if path else _ABOUT
        within = [c.spec.examples[0] for p, c in COMMANDS.items() if p.startswith(path + " ") and not c.spec.hidden]
        examples = within[:3] or _EXAMPLES
        options = [
            _paragraphs("Global flags: see `foredeck --help`.", width) if path else _pairs(_global_flags(), width)
        ]
    sections: dict[str, list[Text]] = {
        "NAME": [_paragraphs(f"{name} - {summary}", width)],
        "SYNOPSIS": [_paragraphs(f"foredeck {synopsis(command)}" if command else f"{name} COMMAND [OPTIONS]", width)],
        "DESCRIPTION": [_paragraphs(about, width), *([] if command else [Text(), _pairs(children(path), width)])],
        "OPTIONS": [option for option in options if option],
        "FORMATS": [_paragraphs(_FORMATS.format(command.spec.format if command else "text"), width)],
        "EXAMPLES": [Text(f"{_INDENT}foredeck {example}") for example in examples],
        "EXIT CODES": [_pairs(EXIT_CODES, width)],
    }
    return lines(line for title, body in sections.items() for line in (Text(), Text(title, "bold"), *body))[1:]


def synopsis(command: type[AnyCommand]) -> str:
    words = [command.spec.path]
    for parameter in parameters(command):
        if parameter.positional:
            label = parameter.label + "..." * parameter.is_list
            words.append(label if parameter.required else f"[{label}]")
    return " ".join(words + ["[OPTIONS]"] * any(not parameter.positional for parameter in parameters(command)))


def option_help(offered: Iterable[Parameter]) -> dict[str, str]:
    found: dict[str, str] = {}
    for parameter in offered:
        value = (
            "" if parameter.positional or parameter.is_switch else " " + (parameter.marker.complete or "value").upper()
        )
        default = parameter.info.default
        notes = [parameter.marker.help, f"One of: {', '.join(parameter.choices)}." if parameter.choices else ""]
        notes.append(f"Default: {default}." if default and not parameter.required else "")
        found[", ".join(filter(None, (parameter.marker.letter, parameter.label))) + value] = " ".join(
            filter(None, notes)
        )
    return found


def _global_flags() -> dict[str, str]:
    flags = option_help(parameter for parameter in parameters(GlobalFlags) if not parameter.name.endswith("_dir"))
    return flags | {"--NAME-dir PATH": "Move a folder: config, data, state, cache or log."}


def _paragraphs(text: str, width: int) -> Text:
    wrapped = (
        textwrap.fill(part, width, initial_indent=_INDENT, subsequent_indent=_INDENT, break_on_hyphens=False)
        for part in text.split("\n\n")
    )
    return Text("\n\n".join(wrapped))


def _pairs(pairs: Mapping[str, str], width: int) -> Text:
    column = max(map(len, pairs), default=0) + 2 * len(_INDENT)
    return lines(
        textwrap.fill(
            about,
            width,
            initial_indent=f"{_INDENT}{name}".ljust(column),
            subsequent_indent=" " * column,
            break_on_hyphens=False,
        )
        for name, about in pairs.items()
    )
