"""The environment that an agent gets. It is held in memory and never stored."""

import asyncio
import logging
import os
import shlex
import subprocess
import tempfile

from ..caller import Caller
from ..paths import is_within, project_of
from . import scrub

_LOGIN_SECONDS = 10

logger = logging.getLogger(__name__)


async def environment_for(caller: Caller, workspace: str) -> dict[str, str]:
    """The caller's own, unless the workspace is another project: one project's secrets must not travel to the next."""
    here = os.path.realpath(caller.cwd)
    if not caller.unattended and (is_within(here, workspace) or is_within(workspace, project_of(here))):
        return scrub.unnested(caller.env)
    basic = scrub.basic(caller.env)
    login = await asyncio.to_thread(_login_environment, basic, workspace)
    # A login may reset PATH, but a program that the caller can run should still be found.
    folders = (folder for env in (login, basic) for folder in env.get("PATH", "").split(os.pathsep) if folder)
    return scrub.unnested({**basic, **login, "PATH": os.pathsep.join(dict.fromkeys(folders))})


def _login_environment(basic: dict[str, str], workspace: str) -> dict[str, str]:
    # Start-up files may print, so the answer goes to a file of its own.
    with tempfile.TemporaryFile() as answer:
        argv = [
            basic.get("SHELL", "/bin/sh"),
            "-i",
            "-l",
            "-c",
            f"env -0 > {shlex.quote(f'/dev/fd/{answer.fileno()}')}",
        ]
        try:
            subprocess.run(
                argv,
                cwd=workspace,
                env=basic,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[answer.fileno()],
                start_new_session=True,
                timeout=_LOGIN_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            logger.warning("No login environment for %s: %s", workspace, error)
        answer.seek(0)
        pairs = (entry.partition("=") for entry in os.fsdecode(answer.read()).split("\0") if entry)
        return {name: value for name, _, value in pairs}
