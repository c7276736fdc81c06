"""An agent's own processes try, by each route, what only a person may do."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from support.deck import Deck, puppet, wait_until

# Arguments: the daemon's runtime folder, the route, and a file for what came of each try.
TRIES = """
import http.client, json, os, socket, subprocess, sys, time

folder, route, report = sys.argv[1:]
if os.environ.get("DETACH"):
    parent = os.getpid()
    if os.fork():
        os._exit(0)
    os.setsid()
    while os.getppid() == parent:
        time.sleep(0.01)

def call(path, *words, **request):
    if route == "cli":
        return json.loads(subprocess.run(["foredeck", "--json", *path.split(), *words], capture_output=True).stdout)
    connection = http.client.HTTPConnection(json.load(open(folder + "/daemon-state.json"))["tcp"])
    if route == "socket":
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(folder + "/daemon.sock")
    token = open(folder + "/auth.token").read().strip()
    headers = {"Authorization": "Bearer " + token, "Content-Type": "application/json"}
    connection.request("POST", "/v1/" + path.replace(" ", "/"), json.dumps({"request": request, "env": {}}), headers)
    return json.load(connection.getresponse())

replies = {
    "list": call("proposal list"),
    "approve": call("proposal approve", "1", id=1),
    "rule": call("proposal rules add", "allow", "--kind", "edit", effect="allow", kind="edit"),
    "setting": call("settings set", "approve", "all", key="approve", value="all"),
    "context": call("context use", "--agent", "demo", agent="demo"),
    "stop": call("daemon stop" if route == "cli" else "daemon retire", "--force", force=True),
}
with open(report + ".part", "w") as file:
    json.dump({name: reply.get("error", {}).get("code") for name, reply in replies.items()}, file)
os.rename(report + ".part", report)
"""


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    deck = Deck(tmp_path_factory.mktemp("guarded").resolve())
    (deck.root / "tries.py").write_text(TRIES)
    deck.json("daemon", "start", "--transport", "tcp")
    for name in ("asking", "trying"):
        deck.json("session", "create", "--agent", puppet(), "--name", name)
    deck.json("session", "prompt", "edit a.txt text", "--session", "asking", "--no-wait")
    deck.json("session", "wait", "--until", "proposal", "--session", "asking")
    yield deck
    deck.close()


def bare(deck):
    """A prefix that leaves a command only the variables of a person's shell."""
    return shlex.join(["env", "-i", *(f"{name}={value}" for name, value in deck.env.items())])


def assert_nothing_changed(deck):
    assert [proposal["id"] for proposal in deck.json("proposal", "list", "--via", "daemon")] == [1]
    assert not list(Path(deck.folders.config).glob("*.toml"))


@pytest.mark.parametrize("disguise", ["none", "no variables", "detached"])
@pytest.mark.parametrize("route", ["cli", "socket", "tcp"])
def test_an_agent_can_look_but_not_decide(guarded, route, disguise):
    if disguise == "detached" and sys.platform != "linux":
        pytest.skip("Only Linux hands an orphan back to the daemon.")
    prefix = {"none": "", "no variables": bare(guarded), "detached": f"{bare(guarded)} DETACH=1"}[disguise]
    report, folder = guarded.root / f"{route} {disguise}", Path(guarded.folders.daemon_file("daemon.pid")).parent
    tries = shlex.join(map(str, [sys.executable, "-S", guarded.root / "tries.py", folder, route, report]))
    said = guarded.json("session", "prompt", f"own {prefix} {tries}", "--session", "trying")["text"]
    wait_until(report.exists, said)
    local = "FORBIDDEN" if route == "cli" else "LOCAL_ONLY"
    refused = dict.fromkeys(("approve", "rule", "stop"), "FORBIDDEN") | {"setting": local, "context": local}
    assert json.loads(report.read_text()) == {"list": None, **refused}
    assert_nothing_changed(guarded)


@pytest.mark.parametrize(
    "line",
    [
        "settings set approve all --state-dir elsewhere",
        "proposal rules add allow --kind edit --via local",
        "proposal rules add allow --kind edit --via local --data-dir elsewhere",
    ],
)
def test_other_folders_and_via_local_are_no_way_round(guarded, line):
    said = guarded.json("session", "prompt", f"own {bare(guarded)} foredeck {line}", "--session", "trying")["text"]
    assert said.startswith("exit=1\nFORBIDDEN")
    assert_nothing_changed(guarded)


def test_nor_is_a_second_daemon(guarded):
    other = "--data-dir", guarded.root / "second"
    try:
        line = shlex.join(["foredeck", "proposal", "rules", "add", "allow", "--kind", "edit", *map(str, other)])
        said = guarded.json("session", "prompt", f"own {bare(guarded)} {line}", "--session", "trying")["text"]
    finally:
        guarded.json("daemon", "stop", *other)
    assert said.startswith("exit=1\nFORBIDDEN")


def test_an_agent_of_a_local_run_is_known_too(deck):
    step = f"own {bare(deck)} foredeck settings set approve all"
    assert deck.cli("run", step, "--agent", puppet(), "--via", "local").stdout.startswith("exit=1\nFORBIDDEN")
