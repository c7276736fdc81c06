"""`/help`"""

from rich.text import Text

from ...backend.commands.base import parameters
from ...backend.commands.table import COMMANDS, GROUPS, SHORT_FORMS, line_about
from ...widgets.drawing.layout import lines, table
from ..common.help import option_help, synopsis
from ..common.slash import SLASHED, Place, first_words
from .keys import KEYS

OWN = {
    "attach": "Show a terminal here, until ctrl+] detaches.",
    "send": "Give the agent the output of the last ! command, after any note.",
    "exit": "Leave. The session goes on.",
}
_INPUT = {
    "TEXT": "Prompt the agent. @FILE attaches a file.",
    "!COMMAND": "Run a shell command in the session's workspace.",
}


def guide(path: str, place: Place, width: int) -> list[Text]:
    if command := COMMANDS.get(path):
        examples = [Text(f"  /{example}", "dim") for example in command.spec.examples]
        short = f"   or /{command.spec.short}" if command.spec.short else ""
        about = [" ".join(paragraph.split()) for paragraph in command.help_text().split("\n\n")]
        options = _section("", option_help(parameters(command)), 0)
        return [Text.assemble((f"/{synopsis(command)}", "bold"), (short, "dim")), lines(about), *options, *examples]
    if path:
        within = {f"/{p}": line_about(p) for p in SLASHED if p.startswith(f"{path} ")}
        return _section(GROUPS[path], within, width)
    words, theirs = first_words(place, OWN), {command.id for command in place.agent_commands}
    daily = {*SHORT_FORMS, *OWN, "help"}
    agents = theirs - first_words(Place(), OWN).keys()
    return [
        *_section("Typing", _INPUT | KEYS, width),
        *_section("Every day", {f"/{word}": help for word, help in words.items() if word in daily}, width),
        *_section(
            "The rest: /help COMMAND explains one",
            {f"/{w}": h for w, h in words.items() if w not in daily | agents},
            width,
        ),
        *_section("The agent's own", {f"/{word}": help for word, help in words.items() if word in agents}, width),
    ]


def _section(title: str, pairs: dict[str, str], width: int) -> list[Text]:
    body = [table((), [(f"  {name}", (about, "dim")) for name, about in pairs.items()], width)] if pairs else []
    return [Text(title, "bold"), *body] if title and body else body
