"""The daemon's entry point. It joins the backend's server to the headless front end, which runs here for launchers."""

import errno
import os
import sys

from ..backend.daemon import start
from ..backend.daemon.claim import claim
from ..backend.errors import Code, ForedeckError
from ..backend.folders import Folders, open_private
from ..backend.processes.variables import basic
from .launcher.loading import loading


def run_daemon(folders: Folders) -> None:
    supervised, env = os.environ.get(start.SUPERVISED), basic(os.environ)
    os.environ.clear()
    os.environ.update(env)
    os.chdir("/")
    with claim(folders) as listener:
        with loading():
            import asyncio
            import logging

            from ..backend.commands.lifetime import ListenOnTcp
            from ..backend.daemon.logs import log_handler
            from ..backend.daemon.server import Daemon
            from ..backend.handlers.dispatch import load_urgent_handlers
            from .headless.relayed import Relays
            from .launcher import frames

            load_urgent_handlers()

        # Any other daemon's stderr is the log already.
        outputs = [sys.stderr, open(start.log_path(folders), "a", opener=open_private)] if supervised else [sys.stderr]  # noqa: SIM115
        logging.basicConfig(handlers=map(log_handler, outputs), level=logging.WARNING)
        logging.getLogger("foredeck").setLevel(logging.INFO)
        relays = Relays()
        daemon = Daemon(folders, {frames.CALL_ROUTE: relays.call}, {frames.ANSWER_ROUTE: relays.answer})
        asyncio.run(daemon.serve(listener, env, ListenOnTcp.model_validate_json(supervised) if supervised else None))


def main(argv: list[str]) -> int:
    """Only `daemon run` passes arguments: its own, which say how to print the end."""
    failure = None
    try:
        run_daemon(Folders.find(os.environ))
    except (ForedeckError, OSError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT) and not argv:
            return start.EXIT_ERRNO + error.errno
        failure = ForedeckError.of(error)
    if argv:
        from ..backend.commands.base import Done
        from .headless.here import report

        return report(argv, failure or Done(message="The daemon has stopped."))
    if not failure:
        return 0
    print(f"{failure.code}: {failure.message}", file=sys.stderr)
    return start.EXIT_STORE_LOCKED if failure.code == Code.STORE_LOCKED else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
