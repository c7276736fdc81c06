"""The environment that an agent gets. It is held in memory and never stored."""

import asyncio
import logging
import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping

from ..caller import Caller
from ..paths import is_within, project_of
from ..processes import variables

_LOGIN_SECONDS = 10

# An agent that finds one of these believes that it runs inside another, and refuses or behaves differently.
_NESTING = {
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "FOREDECK_SELECTORS",
    variables.TERMINAL_MARK,
    "GEMINI_CLI",
    "OPENCODE",
    "QWEN_CODE",
}

logger = logging.getLogger(__name__)


async def environment_for(caller: Caller, workspace: str) -> dict[str, str]:
    """The caller's own, unless the workspace is another project: one project's secrets must not travel to the next."""
    here = os.path.realpath(caller.cwd)
    if not caller.unattended and (is_within(here, workspace) or is_within(workspace, project_of(here))):
        return unnested(caller.env)
    basic = variables.basic(caller.env)
    login = await asyncio.to_thread(_login_environment, basic, workspace)
    # A login may reset PATH, but a program that the caller can run should still be found.
    folders = (folder for env in (login, basic) for folder in env.get("PATH", "").split(os.pathsep) if folder)
    return unnested({**basic, **login, "PATH": os.pathsep.join(dict.fromkeys(folders))})


def unnested(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _NESTING}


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
