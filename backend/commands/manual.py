"""The help of a command, a group or the whole program, from the table. Every form of help is drawn from this."""

import difflib
from collections.abc import Iterable
from typing import get_args

from ..errors import EXIT_MEANINGS, Code, ForedeckError
from .base import AnyCommand, Parameter, parameters
from .discovery import Entry, Help, OptionHelp
from .global_flags import Format, GlobalFlags
from .table import COMMANDS, GROUPS, LISTED, SHORT_FORMS, SHORT_GROUPS, for_people, next_words, step, under

_SUMMARY = "One terminal for all your coding agents."
_ABOUT = (
    "Runs Claude, Codex, Gemini, OpenCode, or anything that speaks the Agent Client Protocol. With no command it "
    "opens the dashboard. Sessions live in a daemon, so closing a window ends nothing."
)
_EXAMPLES = ("demo", "--agent claude", "run 'Why does the login test fail?' --agent codex", "proposal list --json")
_SYNONYMS = (
    ("create", "add", "new"),
    ("list", "ls"),
    ("show", "get", "info", "view"),
    ("edit", "update", "set"),
    ("delete", "remove", "uninstall", "close", "cancel", "rm", "del"),
    ("stop", "cancel", "close", "kill"),
    ("schedule", "cron", "job", "jobs"),
)
"""What other programs call the same thing. Of a row, the first that exists here is suggested."""


def manual(path: str) -> Help:
    """For a command, a group, or with "" the whole program."""
    if command := COMMANDS.get(path):
        summary, about, examples = command.summary(), command.help_text(), command.spec.examples
        if short := command.spec.short:
            about += f"\n\nShort form: `{short}`" + (", which prints text." if command.spec.json_domain else ".")
    elif path in SHORT_GROUPS:
        summary = about = SHORT_GROUPS[path]
        members = (COMMANDS[step(path, word) or path] for word in next_words(path))
        examples = [for_people(member.spec.examples[0]) for member in members][:3]
    elif path:
        summary = GROUPS[path]
        about = f"{summary} `foredeck {path} capabilities` describes these commands for a program."
        examples = [member.spec.examples[0] for member in under(path)][:3]
    else:
        summary, about, examples = _SUMMARY, _ABOUT, _EXAMPLES
    return Help(
        path=path,
        summary=summary,
        synopsis="foredeck " + (synopsis(command) if command else f"{path} COMMAND [OPTIONS]".lstrip()),
        description="\n\n".join(paragraph.replace("\n", " ") for paragraph in about.split("\n\n")),
        commands=[Entry(id=word, summary=line) for word, line in next_words(path).items()],
        options=options(parameters(command) if command else () if path else parameters(GlobalFlags)),
        formats=list(get_args(Format)),
        default_format=command.spec.usual_format if command else "text",
        examples=[f"foredeck {example}" for example in examples],
        exit_codes=EXIT_MEANINGS,
    )


def synopsis(command: type[AnyCommand]) -> str:
    words = [command.spec.path]
    for parameter in parameters(command):
        if parameter.positional:
            label = parameter.label + "..." * parameter.is_list
            words.append(label if parameter.required else f"[{label}]")
    return " ".join(words + ["[OPTIONS]"] * any(not parameter.positional for parameter in parameters(command)))


def options(offered: Iterable[Parameter]) -> list[OptionHelp]:
    return [
        OptionHelp(
            id=parameter.name,
            usage=_usage(parameter),
            description=parameter.marker.help,
            required=parameter.required,
            repeats=parameter.is_list,
            choices=list(parameter.choices),
            default=None if parameter.required else parameter.info.default or None,
        )
        for parameter in offered
    ]


def known_path(typed: str) -> str:
    """The path of a command or a group, or an error at the first word that is wrong."""
    path = ""
    for word in typed.split():
        if not (longer := step(path, word)):
            raise unknown_command(path, word)
        path = longer
    return path


def unknown_command(group: str, word: str, program: str = "foredeck ") -> ForedeckError:
    typed = f"{group} {word}".strip()
    endings = {path.rpartition(" ")[2]: for_people(path) for path in reversed(LISTED.entries)}
    shorts = {short: for_people(path) for short, path in SHORT_FORMS.items() if " " not in short}
    known = {**({} if group else endings | shorts), **{name: f"{group} {name}".strip() for name in next_words(group)}}
    meant = [name for names in _SYNONYMS if word in names for name in names if name in known]
    near = [known[name] for name in meant or difflib.get_close_matches(word, known, 1)]
    message = f"There is no command `{typed}`." + (f" Did you mean `{program}{near[0]}`?" if near else "")
    suggestion = f"{program}{near[0]}" if near else " ".join(filter(None, ("foredeck", group, "--help")))
    return ForedeckError(Code.UNKNOWN_COMMAND, message, suggested_command=suggestion)


def _usage(parameter: Parameter) -> str:
    marker = parameter.marker
    names = ", ".join(filter(None, (marker.letter, parameter.label)))
    if parameter.positional or parameter.is_switch:
        return names
    kind = "number" if parameter.type in (int, float) else "choice" if parameter.choices else "text"
    kind = "json" if parameter.takes_json and str not in get_args(parameter.type) else kind
    return f"{names} {marker.value or (marker.complete or kind).upper()}"
