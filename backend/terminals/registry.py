"""Every terminal of a host. They are held in memory only."""

import asyncio
import importlib
import os
import shlex
import shutil
from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING

from ..commands.terminals import CreateTerminal
from ..errors import Code, ForedeckError
from ..model.base import now
from ..model.terminals import Terminal
from ..processes.children import Children
from ..pulse import Pulse
from .pty import Pty

if TYPE_CHECKING:
    from .live import LiveTerminal

_OF_ANOTHER_TERMINAL = ("COLUMNS", "LINES", "TERMCAP", "TMUX", "TMUX_PANE", "STY", "VTE_VERSION", "WINDOWID")
_PREFIXES_OF_ANOTHER = ("TERM_", "KITTY_", "ITERM_", "WEZTERM_", "GHOSTTY_")


class Terminals:
    def __init__(self, children: Children) -> None:
        self.by_id: dict[str, LiveTerminal] = {}
        self.changed = Pulse()
        """A terminal has come, gone, ended or been resized."""
        self._children = children
        self._ids = count(1)
        self._creating = asyncio.Lock()

    def records(self) -> list[Terminal]:
        return [terminal.record for terminal in self.by_id.values()]

    def running(self) -> list[Terminal]:
        return [record for record in self.records() if record.exit_status is None]

    def get(self, wanted: str) -> "LiveTerminal":
        if found := next((t for t in self.by_id.values() if wanted in (t.record.id, t.record.name)), None):
            return found
        message, suggestion = f"There is no terminal {wanted}.", "foredeck terminal list"
        raise ForedeckError(Code.TERMINAL_NOT_FOUND, message, field="terminal", suggested_command=suggestion)

    async def create(self, request: CreateTerminal, folder: str, env: Mapping[str, str], *, dark: bool) -> Terminal:
        await asyncio.to_thread(importlib.import_module, ".live", __package__)  # With it comes the emulator.
        from .live import LiveTerminal

        async with self._creating:
            if request.name and any(record.name == request.name for record in self.records()):
                message, suggestion = f"A terminal is named {request.name}.", f"foredeck terminal close {request.name}"
                raise ForedeckError(Code.VALIDATION, message, field="name", suggested_command=suggestion)
            shown, argv = _program(request.command, folder, env)
            pty = Pty(request.rows, request.cols)
            try:
                child = await self._children.spawn_on_terminal(argv, folder, _environment(env), pty.theirs)
            except BaseException:
                pty.close()
                raise
            record = Terminal(
                id=str(next(self._ids)),
                command=shown,
                workspace=folder,
                pid=child.pid,
                created_at=now(),
                **request.model_dump(include={"name", "rows", "cols"}),
            )
            self.by_id[record.id] = LiveTerminal(record, child, pty, self.changed.notify, dark=dark)
        self.changed.notify()
        return record

    async def close(self, terminal: "LiveTerminal") -> Terminal:
        await terminal.close()
        self.by_id.pop(terminal.record.id, None)
        self.changed.notify()
        return terminal.record

    async def close_all(self) -> None:
        await asyncio.gather(*map(self.close, list(self.by_id.values())))


def _program(words: list[str], folder: str, env: Mapping[str, str]) -> tuple[str, list[str]]:
    """How to show it, and how to run it."""
    shell = env.get("SHELL") or "/bin/sh"
    if not words:
        return os.path.basename(shell), [shell]
    if shutil.which(os.path.join(folder, words[0]) if "/" in words[0] else words[0], path=env.get("PATH")):
        return shlex.join(words), words
    if len(words) == 1:
        return words[0], [shell, "-c", words[0]]
    raise ForedeckError(Code.VALIDATION, f"There is no program {words[0]!r} to run.", field="command")


def _environment(env: Mapping[str, str]) -> dict[str, str]:
    kept = {k: v for k, v in env.items() if k not in _OF_ANOTHER_TERMINAL and not k.startswith(_PREFIXES_OF_ANOTHER)}
    return kept | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
