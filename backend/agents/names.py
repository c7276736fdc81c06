"""Which words name an agent, and which a runtime."""

import re

from ..errors import Code, ForedeckError, needs_flag
from ..folders import Folders
from ..model.agents import NAME_PATTERN
from ..runtimes.listed import our_name
from ..runtimes.programs import runtime_names


def is_name(word: str) -> bool:
    return bool(re.fullmatch(NAME_PATTERN, word))


def is_command_line(runtime: str) -> bool:
    return " " in runtime or "/" in runtime


def runtime_name(typed: str) -> str:
    """In any letter case, and by the names that other tools have for it."""
    word = typed.strip()
    return word if is_command_line(word) else our_name(word.lower())


def known_runtime(typed: str, folders: Folders, field: str = "runtime") -> str:
    """A runtime's own name, or a command line as it is."""
    name, known = runtime_name(typed), runtime_names(folders)
    if name in known or is_command_line(name):
        return name
    message = f"There is no runtime named {typed!r}. The runtimes are {', '.join(known)}."
    raise ForedeckError(
        Code.RUNTIME_NOT_FOUND, message, field=field, runtime=typed, suggested_command="foredeck runtime list"
    )


def check_name(name: str, folders: Folders) -> str:
    if not name:
        raise needs_flag("name", "A name for the agent.")
    if not is_name(name):
        message = f"{name!r} cannot name an agent: use up to 63 small letters, digits and hyphens, a letter first."
        raise ForedeckError(Code.AGENT_INVALID_NAME, message, field="name", name=name)
    if runtime_name(name) in runtime_names(folders):
        message = f"{name} is a runtime, and so already a plain agent. Choose another name, such as my-{name}."
        raise ForedeckError(Code.AGENT_INVALID_NAME, message, field="name", name=name)
    return name
