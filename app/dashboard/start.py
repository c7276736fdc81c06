"""Opens the dashboard. It paints and takes keys first; what needs pydantic or the daemon is loaded behind that."""

import gc
import os
import threading
from contextlib import suppress

from ...backend.caller import Caller
from ...backend.daemon.start import ensure
from ...backend.errors import ForedeckError
from ..launcher.opening import Opening


def open_dashboard(opening: Opening) -> int:
    caller = Caller.here()
    if opening.starts_daemon:
        threading.Thread(target=_start_daemon, args=(opening, caller), daemon=True).start()
    gc.disable()  # Imports make no garbage, and looking for some takes a tenth of the start. Loading turns it on again.
    os.environ.setdefault("TEXTUAL_FPS", "240")  # A key's echo waits for the next frame. Idle frames cost nothing.
    os.environ.setdefault("ESCDELAY", "25")  # Keys that follow an Escape wait this many milliseconds.
    from ...widgets.terminal.escapes import keep_escapes
    from .window import Window

    keep_escapes()
    window = Window(opening, caller)
    window.run()
    os.write(1, window.farewell.encode(errors="replace"))
    if window.failure:
        raise window.failure
    return window.return_code or 0


def _start_daemon(opening: Opening, caller: Caller) -> None:
    with suppress(ForedeckError, OSError):  # The first call tries again, and reports what goes wrong.
        ensure(opening.folders, caller.env)
