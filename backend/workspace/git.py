"""Every call to git. They block, so they run off the event loop."""

import os
import subprocess
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import IO

from ..errors import Code, ForedeckError

# A repository's own config could name a program as its file monitor, and a file's name is never a pattern. A bare
# repository is only plain files, which a clone or an agent can bring, config and all.
_ALWAYS = ("-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit", "--literal-pathspecs", "--no-pager")
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


@dataclass(frozen=True)
class Git:
    folder: str
    env: Mapping[str, str] = field(repr=False)
    options: tuple[str, ...] = ()
    """What goes before the subcommand."""
    index: str | None = None
    """A file to use in place of the repository's own."""

    def __call__(
        self, *args: str, input: bytes = b"", ok: Container[int] = (0,), timeout: float | None = None
    ) -> bytes:
        try:
            done = self.attempt(*args, input=input, timeout=timeout)
        except subprocess.TimeoutExpired:
            message = f"git {args[0]} had not ended after {timeout:g} seconds."
            raise ForedeckError(Code.GIT_FAILED, message, folder=self.folder) from None
        if done.returncode not in ok:
            raise self.failure(args[0], done)
        return done.stdout

    def failure(self, subcommand: str, done: subprocess.CompletedProcess[bytes]) -> ForedeckError:
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
        return ForedeckError(Code.GIT_FAILED, f"git {subcommand} failed: {said[:600]}", folder=self.folder)

    def attempt(
        self, *args: str, input: bytes = b"", timeout: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        argv, env = self._command(args)
        return subprocess.run(argv, cwd=self.folder, env=env, input=input, capture_output=True, timeout=timeout)

    def start(self, *args: str, stderr: IO[bytes]) -> subprocess.Popen[bytes]:
        """For output of which only the start may be wanted."""
        argv, env = self._command(args)
        return subprocess.Popen(
            argv, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr
        )

    def _command(self, args: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
        # A hook that calls Foredeck has these set, and they would send git to another repository.
        env = {name: value for name, value in self.env.items() if name not in _REDIRECTS}
        argv = ["git", *_ALWAYS, *self.options, *args]
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true", "GIT_OPTIONAL_LOCKS": "0"}
        return argv, env | ({"GIT_INDEX_FILE": self.index} if self.index else {})

    def text(self, *args: str, input: bytes = b"") -> str:
        return os.fsdecode(self(*args, input=input)).rstrip("\n")

    def names(self, *args: str) -> list[str]:
        """For a subcommand that lists names with `-z`."""
        return [name for name in os.fsdecode(self(*args)).split("\0") if name]

    def succeeds(self, *args: str) -> bool:
        return self.attempt(*args).returncode == 0
