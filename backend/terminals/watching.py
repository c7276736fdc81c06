"""What a watcher is sent. It is always the present state, so neither a flood nor a slow watcher builds a backlog."""

import asyncio
from typing import TYPE_CHECKING, NoReturn

from ..model.events import Event, OnEvents, ScreenChanged, TerminalPrinted, TerminalsChanged
from ..model.terminals import Screen, Terminal
from .registry import Terminals

if TYPE_CHECKING:
    from .live import LiveTerminal

_FRAME_SECONDS = 1 / 60
_LARGE_FRAME_SECONDS, _LARGE_FRAME_ROWS = 1 / 20, 4
_TEXT_SECONDS = 1 / 20
_MOST_FRAMES_HELD = 6


async def watch(terminals: Terminals, terminal: "LiveTerminal | None", send: OnEvents) -> NoReturn:
    """A screen comes before the list, so the last one is there when the list says that its program has ended."""
    records: list[Terminal] | None = None
    shown: Screen | None = None
    version, held = -1, 0
    while True:
        batch: list[Event] = []
        pause = _FRAME_SECONDS
        if terminal and terminal.version != version:
            if shown and terminal.emulator.is_mid_frame and not terminal.ended.done() and held < _MOST_FRAMES_HELD:
                held += 1
                await asyncio.sleep(pause)
                continue
            version, held, screen = terminal.version, 0, terminal.emulator.screen()
            if screen != shown:
                lines = {y: line for y, line in screen.lines.items() if not shown or shown.lines.get(y) != line}
                batch.append(
                    ScreenChanged(terminal=terminal.record.id, screen=screen.model_copy(update={"lines": lines}))
                )
                shown, pause = screen, _LARGE_FRAME_SECONDS if len(lines) > _LARGE_FRAME_ROWS else pause
        if records != (records := terminals.records()):
            batch.append(TerminalsChanged(terminals=records))
        if batch:
            await send(batch)
        await asyncio.sleep(pause)
        if records == terminals.records() and not (terminal and terminal.version != version):
            await terminals.changed.wait(*([terminal.changed] if terminal else []))


async def follow_text(terminal: "LiveTerminal", last_lines: int | None, send: OnEvents) -> None:
    read = terminal.emulator.reader()
    while True:
        version, has_ended = terminal.version, terminal.record.exit_status is not None
        if text := tail(read(has_ended), last_lines):
            await send([TerminalPrinted(terminal=terminal.record.id, text=text)])
        if has_ended:
            return
        last_lines = None
        await asyncio.sleep(_TEXT_SECONDS)
        if terminal.version == version:
            await terminal.changed.wait()


def tail(text: str, lines: int | None) -> str:
    return "".join(text.splitlines(keepends=True)[-lines:]) if lines else text
