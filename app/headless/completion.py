"""Completes a command line for bash, zsh or fish."""

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ...backend.adapter.base import Backend
from ...backend.adapter.connect import connect
from ...backend.caller import Caller
from ...backend.commands.base import AnyCommand, Parameter, parameters
from ...backend.commands.completion import Complete
from ...backend.commands.discovery import CompleteOffline, ShowCapabilities, ShowHelp
from ...backend.commands.global_flags import GlobalFlags
from ...backend.commands.table import GROUPS, LISTED, next_words
from ...backend.errors import ForedeckError
from ...backend.folders import Folders
from ...backend.model.events import OnEvents
from ...backend.model.safe_text import one_line
from ...backend.remote.link import Address, Link
from ..common.parsing import PATHS, next_parameter, offered_to
from ..common.values import OF_THIS_MACHINE
from ..launcher.argv import Glance, glance, split_line

_MOST_VALUES = 200
_LONGEST_HELP = 70
_REMOTE_SECONDS = 5


class _Abroad(Backend):
    """Reaches the other machine only if a word needs it. Its values are then quoted here, as any others are."""

    def __init__(self, address: Address) -> None:
        super().__init__(Folders.find(os.environ), Caller.here())
        self._address = address

    async def _at_store(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        link = Link(self._address, asks=False)
        asyncio.get_running_loop().call_later(_REMOTE_SECONDS, link.cut)
        async with connect(link=await asyncio.to_thread(link.greet, mode="channels")) as backend:
            return await backend.call(command)


async def complete_on(address: Address, argv: Sequence[str]) -> str:
    return await complete(argv, _Abroad(address), live=True)


async def complete(argv: Sequence[str], backend: Backend, *, live: bool) -> str:
    """What the shell's script reads. Without `live`, nothing is asked of the store."""
    shell, line, *own_word = argv[1:]
    (*before, word), quote = split_line(line)
    flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", "")
    lead, word = (flag + equals, value) if equals else ("", word)
    found = await _candidates(glance([*before, flag] if equals else before, PATHS), word, backend, live)
    if found is None:
        return "files\n"
    matching = {lead + name: help for name, help in found.items() if name.startswith(word) and name.isprintable()}
    if shell == "bash":
        # bash replaces only what follows the last `=` or `:`, and inserts a candidate as it stands.
        kept = len(lead + word) - len(_unquoted("".join(own_word), quote))
        rows = [_quoted(name[max(kept, 0) :], quote) for name in matching]
    else:
        column = max(map(len, matching), default=0)
        about = {name: one_line(help)[:_LONGEST_HELP] for name, help in matching.items()}
        if shell == "zsh":  # It shows this in place of the name.
            about = {name: f"{name:<{column}}  {help}".rstrip() for name, help in about.items()}
        rows = [f"{name}\t{help}" for name, help in about.items()]
    return "\n".join(["words", *rows, ""])


async def _candidates(seen: Glance, word: str, backend: Backend, live: bool) -> dict[str, str] | None:
    """Each with a line of help. None leaves it to the shell, which knows files best."""
    command, extra = LISTED.get(seen.path), parameters(GlobalFlags)
    parameter = next_parameter(command, seen.rest, extra)
    if parameter and not parameter.positional:
        return await _values(parameter, seen, word, backend, live)
    if word.startswith("-"):
        return {p.label: p.marker.help for p in offered_to(command, extra) if not p.positional}
    if not command or seen.path in GROUPS:
        return next_words(seen.path) if seen.stray is None else {}
    if command in (ShowHelp, ShowCapabilities):
        about = glance(seen.rest, PATHS)
        return next_words(about.path) if about.stray is None else {}
    if parameter:
        return await _values(parameter, seen, word, backend, live)
    return {p.label: p.marker.help for p in parameters(command) if not p.positional}


async def _values(parameter: Parameter, seen: Glance, word: str, backend: Backend, live: bool) -> dict[str, str] | None:
    if not (source := parameter.marker.complete):
        return dict.fromkeys(parameter.choices, "")
    is_abroad = isinstance(backend, _Abroad) and (seen.path, parameter.name) not in OF_THIS_MACHINE
    if source in ("path", "file") and not is_abroad:
        return None
    session, agent = seen.flags.get("session") or None, seen.flags.get("agent") or None
    asked = Complete(source=source, text=word, session=session, agent=agent, limit=_MOST_VALUES)
    with suppress(ForedeckError):
        page = await backend.call(asked if live else CompleteOffline(source=source))
        return {candidate.id: candidate.help for candidate in page.items}
    return {}


def _unquoted(typed: str, quote: str) -> str:
    return split_line(f"foredeck {quote}{typed}")[0][-1]


def _quoted(text: str, quote: str) -> str:
    """As it must be typed in bash, after this open quote."""
    if quote == "'":
        return text.replace("'", "'\\''")
    if quote == '"':
        return re.sub(r'[\\$`"]', r"\\\g<0>", text).replace("!", '"\\!"')
    return re.sub(r"[^\w@%+=:,./-]", r"\\\g<0>", text)
