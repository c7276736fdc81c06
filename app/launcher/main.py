"""Decides where a command line runs: in the daemon, or here."""

import os
import sys

from ...backend.build import VERSION
from ...backend.config import selectors
from ...backend.errors import Code, ForedeckError
from ...backend.folders import Folders
from . import terminal
from .argv import COMPLETE, Glance, glance, split_line
from .routes import PATHS

_DASHBOARD_FLAGS = {"agent", "workspace", "session", "vault", *(f"{name}-dir" for name in Folders._fields)}


def main() -> int:
    argv = sys.argv[1:]
    try:
        try:
            if argv[:1] == [COMPLETE] and len(argv) > 2:
                return _complete(argv)
            _enter(seen := glance(argv, PATHS))
            return _dispatch(argv, seen)
        except KeyboardInterrupt:
            failure = ForedeckError(Code.CANCELLED, "Interrupted.")
        except BrokenPipeError:
            raise
        except (ForedeckError, OSError) as error:
            failure = ForedeckError.of(error)
        from ..headless.here import report

        return report(argv, failure)
    except BrokenPipeError:
        return terminal.BROKEN_PIPE
    except (KeyboardInterrupt, OSError):  # Not even the failure could be printed.
        return 1


def _enter(seen: Glance) -> None:
    """--cwd, --selector and --vault change where and how this process runs, and so hold for every front end."""
    if seen.path == "context use":  # It saves them instead.
        return
    given = [os.environ.get(selectors.VARIABLE), seen.flags.get("selector")]
    if folder := seen.flags.get("cwd"):
        try:
            os.chdir(os.path.expanduser(folder))
        except OSError as error:
            raise ForedeckError(Code.VALIDATION, f"--cwd {folder}: {error.strerror}.", field="cwd") from None
        os.environ["PWD"] = os.getcwd()
        given.append("cwd=")
    if vault := seen.flags.get("vault"):
        os.environ["VAULT_PATH"] = vault
    if any(given):
        os.environ[selectors.VARIABLE] = "\n".join(filter(None, given))


def _dispatch(argv: list[str], seen: Glance) -> int:
    flags = seen.flags
    if "version" in flags:
        terminal.write(1, f"foredeck {VERSION}\n".encode())
        return 0
    try:
        os.getcwd()
    except FileNotFoundError:
        raise ForedeckError(Code.IO_FAILURE, "The current folder has been deleted; change to another.") from None
    place = PATHS.get(seen.path)
    if place == "anywhere":
        from ...backend.daemon.start import is_listening

        place = "store" if is_listening(Folders.find(os.environ, flags)) else "caller"
    if place == "store" and flags.get("via") in (None, "daemon") and "help" not in flags:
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


def _complete(argv: list[str]) -> int:
    from .relay import relay_if_running

    _enter(seen := glance(split_line(argv[2])[0][:-1], PATHS))
    folders = Folders.find(os.environ, seen.flags)
    if (status := relay_if_running(argv, folders)) is not None:
        return status
    from ..headless.here import complete_here

    return complete_here(argv, folders)
