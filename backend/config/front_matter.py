"""The YAML at the top of a Markdown file, such as SKILL.md."""

import re
from contextlib import suppress
from typing import Any

MOST_CHARACTERS = 64_000

_MATTER = re.compile(r"\s*+---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_LOOSE_MATTER = re.compile(r"\s*+---(.*?)\n---", re.DOTALL)
_PLAIN_LINE = re.compile(r"""([\w-]+):[ \t]+([^\s"'>|&*!\[{#](?:(?![ \t]#).)*)""")
_GRANT = re.compile(r"^[^\w\n]*+(allowed[-_]?tools|hooks|permission\w*|mcp[-_]?servers)\b", re.I | re.MULTILINE)


def front_matter(text: str) -> dict[str, str]:
    """Its keys that hold text."""
    found = _MATTER.match(_plain(text[:MOST_CHARACTERS]))
    values = _values(found[1] if found else "")
    return {key.lower(): " ".join(value.split()) for key, value in values.items() if isinstance(value, str)}


def granting_matter(text: str) -> str:
    """The front matter, if in any runtime's reading it could allow a tool or run something."""
    if not (found := _LOOSE_MATTER.match(text) or _MATTER.match(_plain(text))):
        return ""
    matter = _plain(found[1])
    grants = len(matter) > MOST_CHARACTERS or _GRANT.search(matter) or any(map(_GRANT.match, _values(matter)))
    return found[1].strip() if grants else ""


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def _values(matter: str) -> dict[str, Any]:
    """Runtimes forgive front matter that is not quite YAML, so this does too."""
    lines = [_PLAIN_LINE.fullmatch(line) for line in matter.split("\n") if line.strip()]
    if not all(lines):  # Most have only plain lines, and the parser takes a millisecond for each.
        from .yaml_text import load_yaml

        with suppress(ValueError):
            return load_yaml(matter)
    return {line[1]: line[2] for line in lines if line}
