"""Decides where a command line runs: in the daemon, or here."""

import os
import sys
from typing import TYPE_CHECKING

from ...backend.build import VERSION
from ...backend.errors import Code, ForedeckError
from ...backend.folders import Folders
from ...backend.remote.wire import BRIDGE, HOST
from . import terminal
from .argv import COMPLETE, Glance, glance, split_line
from .entering import enter
from .loading import loading
from .routes import PATHS

if TYPE_CHECKING:
    from ...backend.remote.link import Link

_DASHBOARD_FLAGS = {
    "host",
    "cwd",
    "agent",
    "workspace",
    "session",
    "vault",
    *(f"{name}-dir" for name in Folders._fields),
}


def main() -> int:
    argv = sys.argv[1:]
    try:
        try:
            if argv[:1] == [COMPLETE] and len(argv) > 2:
                return _complete(argv)
            if argv == [BRIDGE]:
                from ..bridge.main import serve

                return serve()
            if host := _host(seen := glance(argv, PATHS)):
                return _dispatch_abroad(host, argv, seen)
            enter(seen.path, seen.flags)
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
    return _run_here(argv, seen)


def _host(seen: Glance) -> str:
    """What we start inherits it. An empty --host is this machine, whatever the variable says."""
    if host := seen.flags["host"] if "host" in seen.flags else _usual_host():
        os.environ[HOST] = host
    elif seen.rest[-1:] == ["--host"]:  # As after `--host $UNSET`: the command must not run here instead.
        raise ForedeckError(Code.VALIDATION, "--host needs a value.", field="host")
    else:
        os.environ.pop(HOST, None)
    return host


def _usual_host() -> str:
    """An agent's shell may read the variable from a person's profile, and its calls are for the daemon that runs it."""
    if not (host := os.environ.get(HOST)):
        return ""
    from ...backend.caller import AGENT_MARK

    return "" if AGENT_MARK in os.environ else host


def _dispatch_abroad(host: str, argv: list[str], seen: Glance) -> int:
    from .abroad import routing

    if routing.needs_no_host(seen):
        return _dispatch(argv, seen)
    address = routing.address_of(host, seen)
    if not routing.runs_on_both(seen):
        return routing.run_there(address, argv, seen)
    with routing.open_channels(address, seen) as link:
        return _run_here(argv, seen, link)


def _run_here(argv: list[str], seen: Glance, link: "Link | None" = None) -> int:
    flags = seen.flags
    is_plain = seen.stray is None and flags.keys() <= _DASHBOARD_FLAGS and all(flags.values())
    if seen.path in ("", "dashboard", "repl") and is_plain and os.isatty(0) and os.isatty(1):
        from .opening import Opening  # Without the command table, which would delay the first paint.

        opening = Opening.of(flags, link)
        if seen.path == "repl":
            from ..repl.start import open_repl

            return open_repl(opening)
        from ..dashboard.start import open_dashboard

        return open_dashboard(opening)
    with loading():
        from ..headless.here import run_here

    return run_here(argv, link)


def _complete(argv: list[str]) -> int:
    from .relay import relay_if_running

    if host := _host(seen := glance(split_line(argv[2])[0][:-1], PATHS)._replace(rest=[])):
        from ..headless.here import complete_abroad
        from .abroad.routing import address_of

        return complete_abroad(argv, address_of(host, seen))
    enter(seen.path, seen.flags)
    folders = Folders.find(os.environ, seen.flags)
    if (status := relay_if_running(argv, folders)) is not None:
        return status
    from ..headless.here import complete_here

    return complete_here(argv, folders)
