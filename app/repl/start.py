"""Opens the REPL. The prompt takes keys first, and the rest of the program is loaded behind it."""

import asyncio
import logging
import os
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from ...backend.daemon.start import ensure
from ...backend.errors import ForedeckError
from ..launcher.opening import Opening

if TYPE_CHECKING:
    from .interactive import Interactive

_SWITCH_SECONDS = 0.001


def open_repl(opening: Opening) -> int:
    logging.getLogger().addHandler(logging.NullHandler())  # A traceback is never part of the output.
    if not (os.isatty(0) and os.isatty(1)):
        from .piped import play

        return asyncio.run(play(opening))
    sys.setswitchinterval(_SWITCH_SECONDS)  # Importing and drawing are done on threads, and must give way to a key.
    return asyncio.run(_on_terminal(opening))


async def _on_terminal(opening: Opening) -> int:
    from .history import StoredHistory
    from .keys import key_bindings
    from .prompt import Prompt

    prompt = Prompt(StoredHistory(opening.folders))
    prompt.app.key_bindings = key_bindings(prompt)
    if opening.prompt:
        prompt.enter(opening.prompt)
    behind: list[asyncio.Task[None]] = []

    async def converse() -> None:
        try:
            await (await asyncio.to_thread(_load, opening))(opening, prompt).run()
        finally:
            if prompt.app.is_running and not prompt.app.is_done:
                prompt.app.exit()

    def begin() -> None:
        behind.append(task := asyncio.create_task(converse()))
        for number in (signal.SIGTERM, signal.SIGHUP):  # With --via local, agents of our own must not outlive us.
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)

    try:
        with suppress(EOFError):  # The terminal has gone.
            await prompt.app.run_async(begin, set_exception_handler=False)
    finally:
        for task in behind:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
        with suppress(OSError):
            prompt.flush()
    return 0


def _load(opening: Opening) -> "type[Interactive]":
    if opening.starts_daemon:
        with suppress(ForedeckError, OSError):  # The first call meets the same failure, and reports it.
            ensure(opening.folders, os.environ)  # Its imports then run beside ours.
    from .interactive import Interactive

    return Interactive
