"""Code in the colours of a palette."""

import os
import threading
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ...themes.palette import Palette
from .lines import Run

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LOADING = threading.Lock()
"""A lexer compiles its patterns on first use, which two threads must not do at once."""
_LONGEST_LINE = 1000
"""Some lexers take quadratic time over a line, and one this long is generated anyway."""
_COLOURS = {
    "Comment.Preproc": "keyword",
    "Comment": "comment",
    "Keyword.Type": "type",
    "Keyword.Constant": "number",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Name.Function": "function",
    "Name.Decorator": "function",
    "Name.Tag": "function",
    "Name.Attribute": "type",
    "Name.Builtin": "type",
    "Name.Class": "type",
    "Name.Exception": "type",
    "Name.Constant": "number",
    "Generic.Inserted": "good",
    "Generic.Deleted": "bad",
    "Generic.Heading": "function",
    "Generic.Subheading": "busy",
    "Generic.Prompt": "muted",
}
_USUAL = {"h": "c", "m": "objective-c", "jsonc": "json", "jsonl": "json", "env": "bash", "txt": "text"}


def highlighted(code: str, language: str, palette: Palette) -> list[Run]:
    """`code` must be safe to show already. `language` is a name or a file's extension."""
    lexer = _lexer(language.lower()) if language else None
    if not lexer or max(map(len, code.split("\n"))) > _LONGEST_LINE:
        return [(code, "")]
    runs: list[Run] = []
    for _, token, text in lexer.get_tokens_unprocessed(code + "\n"):
        style = palette.style(colour) if (colour := _colour(token)) else ""
        if runs and (runs[-1][1] == style or text.isspace()):
            runs[-1] = (runs[-1][0] + text, runs[-1][1])
        elif text:
            runs.append((text, style))
    # People approve what they read here, and a few lexers drop or reorder text that they do not expect.
    if "".join(text for text, _ in runs) != code + "\n":
        return [(code, "")]
    return [*runs[:-1], (runs[-1][0][:-1], runs[-1][1])]


def language_of(path: str) -> str:
    return os.path.basename(path).rpartition(".")[2]


@cache
def _colour(token: tuple[str, ...]) -> str | None:
    return _COLOURS.get(".".join(token[:2])) or _COLOURS.get(".".join(token[:1]))


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_by_name

    with _LOADING:
        name = _names().get(language)
        return find_lexer_class_by_name(name)() if name else None


@cache
def _names() -> dict[str, str]:
    """Pygments' own search by file name compiles a thousand patterns, and a miss scans every installed package."""
    from pygments.lexers import get_all_lexers

    known = [(aliases, patterns) for _, aliases, patterns, _ in get_all_lexers(plugins=False) if aliases]
    by_file = {pattern.removeprefix("*.").lower(): aliases[0] for aliases, patterns in known for pattern in patterns}
    return by_file | {alias: alias for aliases, _ in known for alias in aliases} | _USUAL
