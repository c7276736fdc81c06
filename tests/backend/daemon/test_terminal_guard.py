"""A person's terminal and an agent both descend from the daemon. Only the first may decide."""

import http.client
import json
import shlex
import sys
from pathlib import Path

import pytest

from foredeck.backend.commands.table import COMMANDS
from support.deck import Deck, puppet, wait_until

# It leaves its parent, leads a session on a terminal of its own, and then runs its arguments.
LIKE_A_TERMINAL = """
import os, sys, time

parent = os.getpid()
if os.fork():
    os._exit(0)
ours, theirs = os.openpty()
os.set_inheritable(ours, True)
os.login_tty(theirs)
while os.getppid() == parent:
    time.sleep(0.01)
os.execvp("sh", ["sh", *sys.argv[1:]])
"""


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    deck = Deck(tmp_path_factory.mktemp("guarded").resolve())
    deck.json("daemon", "start", "--transport", "tcp")
    yield deck
    deck.close()


def in_terminal(deck, line):
    terminal = deck.json("terminal", "create", "--cols", "300", line)
    return deck.cli("terminal", "output", terminal["id"], "--follow").stdout


def bare(deck, **more):
    return shlex.join(["env", "-i", *(f"{name}={value}" for name, value in (deck.env | more).items())])


def test_no_command_about_terminals_or_forwards_is_open_to_agents():
    assert not [path for path, c in COMMANDS.items() if path.startswith(("terminal", "port-forward")) and c.spec.agents]


def test_a_person_decides_from_their_own_terminal(deck):
    deck.json("session", "create", "--agent", puppet(), "--name", "asking")
    deck.json("session", "prompt", "edit a.txt text", "--session", "asking", "--no-wait")
    deck.json("session", "wait", "--until", "proposal", "--session", "asking")
    said = in_terminal(deck, "foredeck proposal approve 1 && foredeck settings set theme light && echo both")
    assert said.endswith("both\n")
    wait_until((deck.workspace / "a.txt").exists)


def test_an_agent_that_is_run_from_a_terminal_is_still_an_agent(deck):
    run = ["foredeck", "run", f"own {bare(deck)} foredeck terminal list", "--agent", puppet(), "--via", "local"]
    assert "FORBIDDEN" in in_terminal(deck, shlex.join(run))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux hands an orphan back to the daemon.")
def test_an_agent_cannot_pass_for_a_terminal(deck):
    terminal = deck.json("terminal", "create", "echo $FOREDECK_TERMINAL; cat")
    mark = deck.spawn("terminal", "output", terminal["id"], "--follow").stdout.readline().strip()
    (script := deck.root / "detach.py").write_text(LIKE_A_TERMINAL)
    tries = [f"terminal input {terminal['id']} x", f"terminal output {terminal['id']}", "settings set approve all"]
    (lines := deck.root / "tries").write_text("".join(f"foredeck {t} 2>>said\n" for t in tries) + "touch over\n")
    deck.json("session", "create", "--agent", puppet(), "--name", "trying")
    step = f"own {bare(deck, FOREDECK_TERMINAL=mark)} {shlex.join([sys.executable, '-S', str(script), str(lines)])}"
    deck.json("session", "prompt", step, "--session", "trying")
    wait_until((deck.workspace / "over").exists)
    assert [line.split()[0] for line in (deck.workspace / "said").read_text().splitlines()] == ["FORBIDDEN"] * 3


def test_a_forward_to_the_daemon_vouches_for_no_one(deck):
    status = deck.json("daemon", "status")
    forward = deck.json("port-forward", "create", "--remote-port", status["tcp"].rpartition(":")[2])
    connection = http.client.HTTPConnection("127.0.0.1", forward["local_port"])
    token = Path(status["token_file"]).read_text().strip()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Host": status["tcp"]}
    connection.request("POST", "/v1/terminal/list", "{}", headers)
    error = json.load(connection.getresponse())["error"]
    assert error["code"] == "FORBIDDEN" and "agent's process" in error["message"]
