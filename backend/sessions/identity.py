"""The variables by which an agent finds Foredeck, and its own session in it."""

import getpass
import os
import shlex
import sys
from urllib.parse import quote

from ..caller import CONVERSATION
from ..files import write_atomically
from ..folders import Folders
from ..workspace.diffs import read_file

_ENTRY = "from foredeck.app.launcher.main import main; raise SystemExit(main())"


def identity(folders: Folders, session_id: str | None) -> dict[str, str]:
    """It blocks. Without a session, the variable is empty, so that an outer session's is not inherited."""
    return {
        "FOREDECK_HELPER_BIN": _program(folders),
        "FOREDECK_BASE_URL": f"http+unix://{quote(os.fsencode(folders.socket), safe='')}",
        CONVERSATION: session_id or "",
        "FOREDECK_USER_ID": getpass.getuser(),
        **folders.as_env(),
    }


def _program(folders: Folders) -> str:
    """A script of our own: where an installer put `foredeck`, and whether that is on PATH, is not known."""
    path = os.path.join(folders.state, "bin", "foredeck")
    script = os.fsencode(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-E", "-P", "-c", _ENTRY])} "$@"\n')
    if read_file(path) != script:
        write_atomically(path, script)
    os.chmod(path, 0o700)
    return path
