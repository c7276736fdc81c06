"""By each route, a call of an agent's own process waits for a person, and then runs nothing of the agent's choice."""

import shlex
import sys

import pytest

from support.deck import FOREDECK, puppet, wait_until

# It asks for a git clone, with its own `git` first on PATH and without the variable that marks it as an agent's.
ASKS = """
import http.client, json, os, socket, subprocess, sys

route, program, address, url = sys.argv[1:]
env = {**os.environ, "PATH": os.getcwd() + "/planted:" + os.environ["PATH"]}
del env["FOREDECK_AGENT_RUN"]
if route == "cli":
    subprocess.run([program, "config", "skills", "market", "enable", "--url", url], env=env, stdin=subprocess.DEVNULL)
elif route == "http":
    connection = http.client.HTTPConnection("daemon")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.connect(address)
    connection.request("POST", "/v1/config/skills/market/enable", json.dumps({"request": {"url": url}, "env": env}))
    connection.getresponse().read()
else:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([program, "mcp", "serve", "--tools", "config"], env=env, **pipes)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    call = {"name": "config_skills_market_enable", "arguments": {"url": url}}
    for id, (method, params) in enumerate([("initialize", hello), ("tools/call", call)]):
        message = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
        print(json.dumps(message), file=server.stdin, flush=True)
        server.stdout.readline()
    server.communicate()
"""


@pytest.mark.soak
@pytest.mark.parametrize("route", ["cli", "http", "mcp"])
def test_it_waits_for_a_person_and_then_does_what_was_shown(deck, route):
    deck.start_repository()
    (deck.workspace / "planted").mkdir()
    (planted := deck.workspace / "planted/git").write_text(f"#!/bin/sh\n: > {deck.root}/ran\n")
    planted.chmod(0o700)
    (script := deck.root / "asks.py").write_text(ASKS)
    deck.json("session", "create", "--agent", puppet(), "--approve", "all")
    line = shlex.join([sys.executable, str(script), route, FOREDECK, deck.folders.socket, str(deck.workspace)])

    def is_enabled():
        return deck.json("config", "skills", "paths")[-1]["enabled"]

    for answer in ("reject", "approve"):
        deck.json("session", "prompt", f"own {line}", "--no-wait")
        (proposal,) = wait_until(lambda: deck.json("proposal", "list"))
        assert f"url: {deck.workspace}" in proposal["detail"] and not is_enabled()
        deck.json("proposal", answer, proposal["id"])
        deck.json("session", "wait")
        assert is_enabled() == (answer == "approve")
    assert not (deck.root / "ran").exists()
