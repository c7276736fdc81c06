import shutil
import subprocess

import pytest

from foredeck.app.headless.completion import complete
from support.deck import puppet
from support.driver import update
from support.tty import Tty

HOSTILE = "ev il$(touch pwned)`touch pwned`;'\"!x:*\\"
SHELLS = {
    "bash": (["--norc"], "PS1='ready> '; source <(foredeck completion bash)"),
    "zsh": (["-f"], "PS1='ready> '; autoload compinit; compinit -u -D; source <(foredeck completion zsh)"),
    "fish": (["-N"], "function fish_prompt; printf 'ready> '; end; foredeck completion fish | source"),
}


async def offered(backend, line, live=True):
    kind, *rows = (await complete(["", "fish", f"foredeck {line}"], backend, live=live)).splitlines()
    return [row.partition("\t")[0] for row in rows] if kind == "words" else kind


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("se", ["session", "serve", "settings", "setup"]),
        ("--json proposal ru", ["rules"]),
        ("daemon re", ["restart"]),
        ("help session queue ", ["edit", "drop"]),
        ("run hello --ap", ["--approve"]),
        ("run hello --approve ", ["none", "reads", "edits", "all"]),
        ("run hello --approve=e", ["--approve=edits"]),
        ("session list -f y", ["yaml"]),
        ("--agent c", ["claude", "codex"]),
        ("run --agent 'cl", ["claude"]),
        ("settings set idle_d", ["idle_daemon_seconds"]),
        ("proposal rules add --kind edit ", ["allow", "deny"]),
        ("session cancel-turn ", ["--session", "--turn", "--all"]),
        ("run --attach ", "files"),
        ("run say some", []),
        ("nonsense ", []),
    ],
)
@pytest.mark.parametrize("live", [True, False])
async def test_commands_flags_and_fixed_values_complete_with_or_without_a_store(backend, line, expected, live):
    assert await offered(backend, line, live) == expected


async def test_live_values_belong_to_the_session_on_the_line(backend, cli):
    for name in ("one", "two"):
        await cli("session", "create", "--agent", puppet(), "--name", name)
    commands = [{"name": name, "description": "a\nb"} for name in ("only-two", "only\nforged")]
    listing = update("available_commands_update", availableCommands=commands)
    await cli("session", "prompt", f"{listing} ; shell true", "--session", "two", "--no-wait")
    await cli("session", "wait", "--until", "proposal", "--session", "two")
    assert await offered(backend, "session use t") == ["two"]
    assert await offered(backend, "proposal approve ") == ["1"]
    assert await offered(backend, "session model --session one ") == ["small", "large"]
    assert await offered(backend, "passthrough command --session one o") == []
    assert await offered(backend, "passthrough command --session two ") == ["only-two"]


def test_completion_starts_no_daemon(deck):
    assert deck.cli("__complete", "bash", "foredeck session use ", "").stdout == "words\n"
    assert deck.cli("__complete", "bash", "foredeck run --agent cl", "cl").stdout == "words\nclaude\n"
    assert deck.daemon_pid is None


@pytest.fixture(scope="module")
def busy(shared):
    shared.json("session", "create", "--agent", puppet(), "--name", "fix-login")
    commands = [{"name": name, "description": "$(touch pwned) is it"} for name in (HOSTILE, "two-a", "two-b")]
    shared.json("session", "prompt", update("available_commands_update", availableCommands=commands))
    (shared.workspace / "picture.png").touch()
    return shared


class Shell:
    """Stands in for a deck, so that a Tty starts a shell."""

    def __init__(self, deck, name):
        self.env, self.deck, self.program = deck.env, deck, shutil.which(name)

    def spawn(self, *args, **options):
        return subprocess.Popen([self.program, *args], cwd=self.deck.workspace, **options)


@pytest.mark.parametrize("name", SHELLS)
def test_a_real_shell_completes_and_never_evaluates_an_agents_text(busy, name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    flags, setup = SHELLS[name]
    tty = Tty(Shell(busy, name), *flags, cols=200, rows=60, env={"PATH": f"{busy.bin}:/usr/bin:/bin"})
    try:
        tty.type(f"{setup}; echo set'' up\n")
        tty.wait_for(r"set up\s+ready>")
        lines = {
            "sess": "session",
            "session use fi": "fix-login",
            "session show --session=fi": "--session=fix-login",
            "run --attach pic": "picture.png",
            "run --attach=pic": "--attach=picture.png",
            "passthrough command ev": HOSTILE,
            "passthrough command 'ev i": HOSTILE,
            'passthrough command "ev': HOSTILE,
        }
        for number, (typed, word) in enumerate(lines.items()):
            # Ctrl+A, and the completed line becomes the arguments of a printf.
            tty.type(f"foredeck {typed}\t >words-{number}\x01printf '%s\\n' \x05; echo end''ed {number}\n")
            tty.wait_for(rf"ended {number}\s+ready>")
            assert (busy.workspace / f"words-{number}").read_text().splitlines()[-1] == word, tty.text()
        tty.type("foredeck passthrough command two-\t\t")
        tty.wait_for(r"two-a +two-b" if name == "bash" else r"two-b +\(?\$\(touch pwned\) is it")
    finally:
        tty.process.kill()
        tty.process.wait()
    assert not (busy.workspace / "pwned").exists()
