"""The daemon's entry point. It joins the backend's server to the headless front end, which runs here for launchers."""

import os
import sys

from ..backend.daemon.claim import claim
from ..backend.daemon.start import EXIT_STORE_LOCKED
from ..backend.errors import Code, ForedeckError
from ..backend.folders import Folders
from ..backend.processes.scrub import basic


def run_daemon(folders: Folders) -> None:
    env = basic(os.environ)
    os.environ.clear()
    os.environ.update(env)
    os.chdir("/")
    with claim(folders) as listener:
        import asyncio
        import logging

        from ..backend.daemon.server import Daemon
        from .headless.relayed import Relays
        from .launcher import frames

        logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING)
        logging.getLogger("foredeck").setLevel(logging.INFO)

        async def serve() -> None:
            relays = Relays()
            await Daemon(folders, {frames.CALL_ROUTE: relays.call}, {frames.ANSWER_ROUTE: relays.answer}).serve(
                listener, env
            )

        asyncio.run(serve())


if __name__ == "__main__":
    try:
        run_daemon(Folders.find(os.environ))
    except ForedeckError as error:
        print(f"{error.code}: {error.message}", file=sys.stderr)
        sys.exit(EXIT_STORE_LOCKED if error.code == Code.STORE_LOCKED else 1)
