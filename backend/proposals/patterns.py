"""How a rule's patterns match. An allow matches as little as it safely can, and a deny as much."""

import glob
import os
import re
import shlex
import unicodedata
from fnmatch import fnmatchcase

from ..model.base import LONGEST_COMMAND

# Anything with which a shell could run a second command, redirect, or expand a word into something unseen.
_SHELL_SYNTAX = re.compile(r"[;&|<>()`$\n\r{}\\]")
_WORD_BREAK = re.compile(r"[\s;&|<>()`${}]+")
_QUOTING = re.compile(r"""['"\\]""")


def literal(text: str) -> str:
    """A pattern that matches this text alone."""
    return glob.escape(text)


def is_literal(pattern: str) -> bool:
    return not glob.has_magic(re.sub(r"\[[*?[]\]", "", pattern))


def allows_command(pattern: str, command: str) -> bool:
    if pattern.strip() == literal(command.strip()):
        return True
    if len(command) > LONGEST_COMMAND or _SHELL_SYNTAX.search(command) or _SHELL_SYNTAX.search(pattern):
        return False
    try:
        wanted, words = shlex.split(pattern), shlex.split(command)
    except ValueError:
        return False
    if wanted[-1:] == ["*"]:
        wanted, words = wanted[:-1], words[: len(wanted) - 1]
    return len(words) == len(wanted) and all(map(fnmatchcase, words, wanted))


def loose_words(command: str) -> list[str]:
    """Every word in a command, those in its quotes and substitutions too."""
    return [word for word in _WORD_BREAK.split(_QUOTING.sub("", command)) if word]


def denies_command(pattern: str, command: str) -> bool:
    """Whether the pattern's words come in order anywhere in the command, whatever lies between or quotes them."""
    remaining = iter(loose_words(_composed(command)))
    return all(
        any(fnmatchcase(word, part) or fnmatchcase(os.path.basename(word), part) for word in remaining)
        for part in loose_words(_composed(pattern))
        if part != "*"
    )


def matches_path(pattern: str, path: str, workspace: str, *, any_case: bool = False) -> bool:
    """`*` stays within a name, `**` crosses folders, and a folder's pattern covers what is in it."""
    absolute = os.path.normpath(os.path.join(literal(workspace), expanded(pattern)))
    if any_case:
        absolute, path = _folded(absolute), _folded(path)
    return _matches_parts(absolute.rstrip("/").split("/"), path.split("/"))


def expanded(path: str) -> str:
    """With its `~` replaced, and a mark for NUL, which no call about a path takes."""
    return os.path.expanduser(path.replace("\0", "\ufffd"))


def _composed(text: str) -> str:
    """macOS takes a letter with an accent for the same name in either of Unicode's spellings."""
    return unicodedata.normalize("NFC", text)


def _folded(text: str) -> str:
    return _composed(text).casefold()


def _matches_parts(pattern: list[str], path: list[str]) -> bool:
    """`reached` is each number of the path's names that the pattern so far can stand for."""
    reached = [0]
    for part in pattern:
        if part == "**" and reached:
            reached = list(range(reached[0], len(path) + 1))
        else:
            reached = [at + 1 for at in reached if at < len(path) and fnmatchcase(path[at], part)]
    return bool(reached)
