"""Slash commands: the command table, typed into the REPL or the dashboard's composer."""

import re
import shlex
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from ...backend.adapter.base import Backend
from ...backend.commands.base import SESSION_IN_USE, AnyCommand, Parameter, build, parameters
from ...backend.commands.completion import Complete
from ...backend.commands.proposals import AddRule, AnswerProposal
from ...backend.commands.table import COMMANDS, LISTED, SHORT_FORMS, Commands, about_group, for_people, next_words, step
from ...backend.commands.turns import PassCommand
from ...backend.errors import Code, ForedeckError
from ...backend.model.base import LONGEST_COMMAND
from ...backend.model.sessions import AgentCommand
from .parsing import next_parameter, read_words, unknown_command
from .values import live_values

SLASHED = Commands({path: entry for path, entry in LISTED.entries.items() if entry.runs != "terminal"})

_WORD = re.compile(r"\s*(\S+)")


@dataclass(frozen=True)
class Place:
    """Where the person is typing: what a command means when they leave something out."""

    session: str | None = None
    proposal: int | None = None
    agent_commands: Sequence[AgentCommand] = ()


@dataclass(frozen=True)
class HelpWanted:
    path: str


@dataclass(frozen=True)
class SecretsWanted:
    """A command with `-` for a secret, which is then asked for out of sight."""

    command: type[AnyCommand]
    fields: Mapping[str, object]

    async def answered(self, ask_secret: Callable[[str], Awaitable[str | None]]) -> AnyCommand:
        fields = dict(self.fields)
        for secret in _dashed(self.command, fields):
            form = f", as {secret.marker.value}" if secret.marker.value else ""
            if not (typed := await ask_secret(f"The value of {secret.label}{form}. It is not shown.")):
                raise ForedeckError(Code.MISSING_INPUT, f"Nothing was given for {secret.label}.", field=secret.name)
            fields[secret.name] = typed
        return build(self.command, fields)


@dataclass(frozen=True)
class Suggestion:
    text: str
    """What replaces the word that is being typed."""
    help: str
    replaces: int
    """That word's length."""


def is_slash(line: str) -> bool:
    """A line that starts with a path, such as /etc/hosts, is a prompt."""
    return bool(re.match(r"/[^\s/]+(\s|$)", line))


def advice_on(error: ForedeckError) -> str | None:
    """What to type next, unless the message says so."""
    if not (suggested := error.details.get("suggested_command")) or suggested in error.message:
        return None
    words = for_people(str(suggested)).removeprefix("foredeck ").removeprefix("/")
    return f"Try /help {words.removesuffix('--help')}".strip() if words.endswith("--help") else f"Try /{words}"


def has_secret(line: str) -> bool:
    """Such a line belongs in no history."""
    return without_secrets(line) != line


def without_secrets(line: str) -> str:
    """A command is cut where its first secret starts, since a quote that is not closed leaves the end unknown."""
    command = COMMANDS.get(_split_path(line.removeprefix("/"))[0]) if is_slash(line) else None
    if not (command and (flags := [re.escape(p.label) for p in parameters(command) if p.marker.secret])):
        return line
    found = re.search(rf"\s(?:{'|'.join(flags)})(?:=|\s+)(?!-(?:\s|$))(?=\S)", line)
    return line[: found.end()] + "•••" if found else line


def parse(line: str, place: Place) -> AnyCommand | HelpWanted | SecretsWanted:
    """Foredeck's commands come first. An agent's command of the same name is reached through /passthrough."""
    path, rest = _split_path(line.removeprefix("/"))
    if path == "help":
        about = _split_path(rest.strip().removeprefix("/"))[0]
        return HelpWanted("" if about == "help" else about)
    if not path or (path not in COMMANDS and rest.strip()):
        name, given, *_ = *rest.split(maxsplit=1), "", ""
        if not path and any(command.id == name for command in place.agent_commands):
            return PassCommand(name=name, input=given.strip(), session=place.session)
        raise unknown_command(path, name, "/")
    if path not in COMMANDS or rest.strip() in ("--help", "-h"):
        return HelpWanted(path)
    command = COMMANDS[path]
    if path not in SLASHED:
        raise ForedeckError(Code.LOCAL_ONLY, f"`foredeck {path}` runs only from a shell of its own.")
    words = _words(command, rest)
    if command is AnswerProposal and place.proposal and words and not words[0].isdecimal():
        words.insert(0, str(place.proposal))
    fields = read_words(command, words)
    if command is AddRule and "session" not in fields:  # The session that is filled in below must not narrow the rule.
        fields.setdefault("scope", AddRule.model_fields["scope"].default)
    for parameter in parameters(command):
        if parameter.marker.complete == "proposal" and not fields.setdefault(parameter.name, place.proposal):
            message = "Give the proposal's number. It is understood only when just one waits here, and is on screen."
            raise ForedeckError(Code.MISSING_INPUT, message, field=parameter.name, suggested_command="/proposal list")
        if parameter.marker is SESSION_IN_USE and place.session and not names_agent_instead(command, fields):
            fields.setdefault(parameter.name, place.session)
    return SecretsWanted(command, fields) if _dashed(command, fields) else build(command, fields)


def _dashed(command: type[AnyCommand], fields: Mapping[str, object]) -> list[Parameter]:
    return [p for p in parameters(command) if p.marker.secret and fields.get(p.name) == "-"]


def names_agent_instead(command: type[AnyCommand], fields: Mapping[str, object]) -> bool:
    """Some commands act on a session or else on an agent, and the session on the screen must then stay out."""
    return "agent" in fields and any(p.name == "agent" and p.marker.from_context for p in parameters(command))


async def suggest(backend: Backend, typed: str, place: Place, own: Mapping[str, str]) -> list[Suggestion]:
    """Completions for the text before the cursor. `own` are the front end's commands, each with a line of help."""
    if mention := re.search(r"(?:^|\s)@(\S*)$", typed):
        files = await backend.call(Complete(source="file", text=mention[1], session=place.session))
        return [Suggestion(mention_of(file.id), "", len(mention[1]) + 1) for file in files.items]
    if not typed.startswith("/") or "\n" in typed:
        return []
    before, space, word = typed[1:].rpartition(" ")
    if not space:
        return _matching("/" + word, {f"/{name}": help for name, help in first_words(place, own).items()})
    path, rest = _split_path(before)
    if path == "help" and not word.startswith("-"):
        return _matching(word, _slashed_children(_split_path(rest)[0]))
    if about_group(path) and not rest.strip() and not word.startswith("-"):
        return _matching(word, _slashed_children(path))
    if not (command := SLASHED.get(path)):
        return []
    flags = {p.label: p.marker.help for p in parameters(command) if not p.positional}
    parameter = next_parameter(command, rest.split())
    if not parameter or (word.startswith("-") and parameter.positional):
        return _matching(word, flags) if word.startswith("-") or not word else []
    if not parameter.marker.complete:
        return _matching(word, dict.fromkeys(parameter.choices, ""))
    agent = re.search(r"--agent[ =](\S+)", rest)
    asked = Complete(
        source=parameter.marker.complete, text=word, session=None if agent else place.session, agent=agent and agent[1]
    )
    found = await live_values(backend, command, parameter.name, asked)
    return [Suggestion(shlex.quote(value.id), value.help, len(word)) for value in found]


def first_words(place: Place, own: Mapping[str, str]) -> dict[str, str]:
    def is_due(short: str) -> bool:
        return bool(place.proposal) and SHORT_FORMS[short].startswith("proposal ")

    shorts = sorted((short for short in SHORT_FORMS if " " not in short), key=is_due, reverse=True)
    ours = {short: COMMANDS.entries[SHORT_FORMS[short]].summary for short in shorts}
    words = {**ours, **own, **_slashed_children(""), "help": "List the commands, or explain one."}
    return words | {command.id: command.description for command in place.agent_commands if command.id not in words}


def _split_path(text: str) -> tuple[str, str]:
    path = ""
    while word := _WORD.match(text):
        if not ((longer := step(path, word[1])) and (longer in LISTED or about_group(longer))):
            break
        path, text = longer, text[word.end() :]
    return path, text


def _words(command: type[AnyCommand], rest: str) -> list[str]:
    if len(rest) > LONGEST_COMMAND:
        raise ForedeckError(Code.VALIDATION, f"A slash command can hold {LONGEST_COMMAND:,} characters.")
    try:
        return shlex.split(rest)
    except ValueError:
        if any(parameter.words for parameter in parameters(command)):  # An apostrophe in a sentence.
            return rest.split()
        raise ForedeckError(Code.VALIDATION, "A quote is not closed.") from None


def _slashed_children(group: str) -> dict[str, str]:
    return {
        word: help
        for word, help in next_words(group).items()
        if (path := step(group, word)) and (path in SLASHED or about_group(path))
    }


def _matching(word: str, offered: Mapping[str, str]) -> list[Suggestion]:
    starting = [name for name in offered if name.startswith(word)]
    holding = [name for name in offered if word.lstrip("/-") in name and name not in starting]
    return [Suggestion(name, offered[name], len(word)) for name in starting + holding]


def mention_of(path: str) -> str:
    return f'@"{path}"' if " " in path else f"@{path}"
