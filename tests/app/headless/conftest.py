import json
from typing import NamedTuple

import pytest

from foredeck.app.headless.console import Console
from foredeck.app.headless.execute import execute
from support.deck import Deck


class Ran(NamedTuple):
    returncode: int
    stdout: str
    stderr: str

    @property
    def data(self):
        assert self.returncode == 0, self.stderr
        return json.loads(self.stdout)["data"]


class Captured(Console):
    def __init__(self, stdin, width, env):
        super().__init__(env, stdin_tty=0, stdout_tty=width, stderr_tty=width, width=width)
        self.stdin, self.stdout, self.stderr = stdin, "", ""

    async def out(self, text):
        self.stdout += text

    async def err(self, text):
        self.stderr += text

    async def read_stdin(self, patience=None):
        return self.stdin.encode() if isinstance(self.stdin, str) else self.stdin

    async def run_on_terminal(self, argv, env):
        raise AssertionError("There is no terminal.")


@pytest.fixture
async def backend(deck):
    async with deck.connect("local") as backend:
        yield backend


@pytest.fixture
def cli(backend):
    """A command line, run in this process. With a `width`, as if on a terminal."""

    async def run(*argv, stdin="", width=0, env=None, backend=backend):
        console = Captured(stdin, width, {"NO_COLOR": "1"} if env is None else env)
        return Ran(await execute([str(word) for word in argv], console, backend), console.stdout, console.stderr)

    return run


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One deck, and so one daemon, for the tests of a module that cannot disturb each other."""
    deck = Deck(tmp_path_factory.mktemp("shared").resolve())
    yield deck
    deck.close()
