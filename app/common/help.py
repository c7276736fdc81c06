"""Help for a person, laid out like a manual page and made from the command table."""

import textwrap
from collections.abc import Iterable, Mapping

from rich.text import Text

from ...backend.commands.base import Parameter
from ...backend.commands.discovery import OptionHelp
from ...backend.commands.manual import manual, options, synopsis
from ...backend.commands.table import DAILY, SHORT_FORMS, by_topic
from ...widgets.drawing.layout import lines

__all__ = ["explain", "help_page", "option_help", "pairs", "synopsis"]

_WIDEST = 100
_INDENT = "  "
_FORMATS = "{}, by --format; the default is {}. --stream gives NDJSON or YAML documents."


def help_page(path: str, width: int = 0) -> Text:
    """For a command, a group, or with "" the whole program."""
    width, page = min(width or _WIDEST, _WIDEST), manual(path)
    offered = {option.usage: explain(option) for option in page.options if path or not option.id.endswith("_dir")}
    if not path:
        offered["--NAME-dir PATH"] = "Move a folder: config, data, state, cache or log."
    commands = {entry.id: entry.summary for entry in page.commands}
    listed = [Text(), pairs(commands, width)] if commands else []
    if not path:
        others = {topic: "  ".join(words) for topic, words in by_topic().items()}
        others["Short"] = "  ".join(short for short in SHORT_FORMS if " " not in short and short not in commands)
        listed = [
            Text(),
            pairs({word: commands[word] for word in DAILY if word in commands}, width),
            Text(),
            pairs(others, width),
        ]
    sections: dict[str, list[Text | None]] = {
        "NAME": [_paragraphs(f"foredeck {path}".strip() + f" - {page.summary}", width)],
        "SYNOPSIS": [_paragraphs(page.synopsis, width)],
        "DESCRIPTION": [_paragraphs(page.description, width), *listed],
        "OPTIONS": [
            pairs(offered, width),
            _paragraphs("Global flags: see `foredeck --help`.", width) if path else None,
        ],
        "FORMATS": [_paragraphs(_FORMATS.format(", ".join(page.formats), page.default_format), width)],
        "EXAMPLES": [Text(_INDENT + example) for example in page.examples],
        "EXIT CODES": [pairs(page.exit_codes, width)],
    }
    return lines(line for title, body in sections.items() for line in (Text(), Text(title, "bold"), *body))[1:]


def option_help(offered: Iterable[Parameter]) -> dict[str, str]:
    return {option.usage: explain(option) for option in options(offered)}


def explain(option: OptionHelp) -> str:
    choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
    return option.description + choices + ("" if option.default is None else f" Default: {option.default}.")


def _paragraphs(text: str, width: int) -> Text:
    return Text("\n\n".join(_fill(part, width, _INDENT, _INDENT) for part in text.split("\n\n")))


def pairs(named: Mapping[str, str], width: int) -> Text | None:
    column = max(map(len, named), default=0) + 2 * len(_INDENT)
    rows = [_fill(about, width, (_INDENT + name).ljust(column), " " * column) for name, about in named.items()]
    return lines(rows) if rows else None


def _fill(text: str, width: int, first: str, later: str) -> str:
    room = max(width, len(first) + 20)
    return textwrap.fill(text, room, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
