"""Decides where a command line runs: in the daemon, or here."""

import os
import sys

from ...backend.errors import Code, ForedeckError
from ...backend.folders import Folders
from .argv import Glance, glance
from .routes import PATHS
from .terminal import BROKEN_PIPE

_DASHBOARD_FLAGS = {"agent", "workspace", "session", *(f"{name}-dir" for name in Folders._fields)}


def main() -> int:
    argv = sys.argv[1:]
    try:
        try:
            return _dispatch(argv, glance(argv, PATHS))
        except KeyboardInterrupt:
            failure = ForedeckError(Code.CANCELLED, "Interrupted.")
        except BrokenPipeError:
            raise
        except (ForedeckError, OSError) as error:
            failure = ForedeckError.of(error)
        from ..headless.here import report

        return report(argv, failure)
    except BrokenPipeError:
        return BROKEN_PIPE


def _dispatch(argv: list[str], seen: Glance) -> int:
    flags = seen.flags
    if (
        PATHS.get(seen.path) == "store"
        and flags.get("via") in (None, "daemon")
        and not flags.keys() & {"help", "version"}
    ):
        from .relay import relay

        return relay(argv, Folders.find(os.environ, flags), start_it="via" not in flags or "ensure-daemon" in flags)
    is_plain = seen.stray is None and flags.keys() <= _DASHBOARD_FLAGS and all(flags.values())
    if seen.path in ("", "dashboard", "repl") and is_plain and os.isatty(0) and os.isatty(1):
        from .opening import Opening  # Without the command table, which would delay the first paint.

        folders = Folders.find(os.environ, flags)
        opening = Opening(folders, flags.get("agent"), flags.get("workspace"), flags.get("session"))
        if seen.path == "repl":
            from ..repl.start import open_repl

            return open_repl(opening)
        from ..dashboard.start import open_dashboard

        return open_dashboard(opening)
    from ..headless.here import run_here

    return run_here(argv)
