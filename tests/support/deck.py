"""A Foredeck of a test's own: a home, a workspace, and the ways to call it."""

import asyncio
import inspect
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from foredeck.backend.adapter.connect import connect
from foredeck.backend.caller import Caller
from foredeck.backend.daemon.start import is_listening, recorded_pid
from foredeck.backend.folders import Folders

FOREDECK = str(Path(sys.executable).with_name("foredeck"))
PATIENCE = 30


def puppet(*traits):
    """The command line of the scripted agent."""
    return shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("puppet.py")), *traits])


def wait_until(condition, what=""):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Never happened: {what or inspect.getsource(condition).strip()}"
        time.sleep(0.01)
    return value


async def eventually(condition, what=""):
    """The same for async tests. The condition may be async too."""
    deadline = time.monotonic() + PATIENCE
    while not (value := await result if inspect.isawaitable(result := condition()) else result):
        assert time.monotonic() < deadline, f"Never happened: {what or inspect.getsource(condition).strip()}"
        await asyncio.sleep(0.01)
    return value


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


class Deck:
    def __init__(self, root):
        self.root = root
        self.home, self.workspace, self.bin = root / "home", root / "work", root / "bin"
        for folder in (self.home, self.workspace, self.bin):
            folder.mkdir()
        # PATH is only what is linked here, so that no test can start an agent that is installed on the machine.
        for name in ("sh", "bash", "git", "env", "cat", "echo", "sleep", "touch", "printf", "tail", "head", "ls", "rm"):
            (self.bin / name).symlink_to(shutil.which(name))
        (self.bin / "foredeck").symlink_to(FOREDECK)
        self.env = {
            "HOME": str(self.home),
            "FOREDECK_HOME": str(root / "deck"),
            "PATH": str(self.bin),
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "PUPPET_LOG": str(root / "puppet.log"),
        }
        self.folders = Folders.find(self.env)
        self._started = []

    @property
    def caller(self):
        return Caller(str(self.workspace), dict(self.env))

    def connect(self, via=None):
        """A backend, for `async with`: the daemon, or with "local" the same handlers in this process."""
        return connect(via, folders=self.folders, caller=self.caller)

    def cli(self, *args, input=None, **options):
        """Run the real program to its end."""
        options = {"cwd": self.workspace, "env": self.env, **options}
        command = [FOREDECK, *map(str, args)]
        return subprocess.run(command, input=input or "", capture_output=True, text=True, timeout=90, **options)

    def json(self, *args, **options):
        """The `data` of a command that must succeed."""
        done = self.cli("--json", *args, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["data"]

    def spawn(self, *args, **options):
        """Start the real program. It is killed at the end of the test if it is still running."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.workspace, "env": self.env, "text": True, **pipes, **options}
        self._started.append(process := subprocess.Popen([FOREDECK, *map(str, args)], **options))
        return process

    def git(self, *args):
        return subprocess.check_output(["git", *args], cwd=self.workspace, env=self.env, text=True, errors="replace")

    def start_repository(self):
        """Make the workspace a repository, with what is in it committed on `main`."""
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        self.git("init", "-q", "-b", "main")
        self.git("add", ".")
        self.git("commit", "-qm", "Start", "--allow-empty")

    def settings(self, **values):
        folder = Path(self.folders.config)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "next").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items()))
        (folder / "next").replace(folder / "settings.toml")

    def received(self, method=None):
        """What the scripted agents have been sent: the params of one method, or every message."""
        log = Path(self.env["PUPPET_LOG"])
        messages = [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []
        return [message["params"] for message in messages if message.get("method") == method] if method else messages

    @property
    def daemon_pid(self):
        return recorded_pid(self.folders) if is_listening(self.folders) else None

    def kill_daemon(self):
        os.kill(pid := self.daemon_pid, 9)
        wait_until(lambda: not is_alive(pid) and not is_listening(self.folders))

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()
        if pid := self.daemon_pid:
            daemon = psutil.Process(pid)
            for process in [daemon, *daemon.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        log = Path(self.folders.log, "daemon.log")
        assert not log.exists() or "Traceback" not in log.read_text(), log.read_text()
