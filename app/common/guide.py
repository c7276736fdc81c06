"""`/help`"""

from collections.abc import Mapping

from rich.text import Text

from ...backend.commands.base import parameters
from ...backend.commands.table import COMMANDS, DAILY, SHORT_FORMS, about_group, by_topic, for_people, line_about
from ...widgets.drawing.layout import lines, table
from .help import option_help, pairs, synopsis
from .slash import SLASHED, Place, first_words

_INPUT = {
    "TEXT": "Prompt the agent. @FILE attaches a file.",
    "!COMMAND": "Run a shell command in the session's workspace.",
}


def guide(path: str, place: Place, own: Mapping[str, str], keys: Mapping[str, str], width: int) -> list[Text]:
    """`own` are the front end's commands and `keys` its keys, each with a line of help."""
    if command := COMMANDS.get(path):
        examples = [Text(f"  /{for_people(example)}", "dim") for example in command.spec.examples]
        short = f"   or /{command.spec.short}" if command.spec.short else ""
        about = [" ".join(paragraph.split()) for paragraph in command.help_text().split("\n\n")]
        options = filter(None, [pairs(option_help(parameters(command)), width)])
        return [Text.assemble((f"/{synopsis(command)}", "bold"), (short, "dim")), lines(about), *options, *examples]
    if path:
        names = ((for_people(each), each) for each in SLASHED)
        within = {
            f"/{name}": line_about(each)
            for name, each in names
            if f"{path} " in (name[: len(path) + 1], each[: len(path) + 1])
        }
        return _section(about_group(path) or "", within, width)
    words, ours = first_words(place, own), first_words(Place(), own)
    daily = {word: help for word, help in words.items() if word in {*SHORT_FORMS, *own}}
    topics = {"Work": DAILY, **by_topic(), "The agent's": [word for word in words if word not in ours]}
    rest = {topic: " ".join(f"/{w}" for w in names if w in words and w not in daily) for topic, names in topics.items()}
    return [
        *_section("Typing", {**_INPUT, **keys}, width),
        *_section("Every day", {f"/{word}": help for word, help in daily.items()}, width),
        Text("The rest: /help COMMAND explains one", "bold"),
        *filter(None, [pairs({topic: names for topic, names in rest.items() if names}, width)]),
    ]


def _section(title: str, rows: dict[str, str], width: int) -> list[Text]:
    return [Text(title, "bold"), table((), [(f"  {name}", (about, "dim")) for name, about in rows.items()], width)]
