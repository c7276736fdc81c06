"""Times the dashboard with a very long session, and with many sessions streaming. Prints one JSON object."""

import ctypes
import json
import statistics
import subprocess
import sys
from pathlib import Path

from screen_race import PR_SET_CHILD_SUBREAPER, Client

LOAD_AGENT = f"{sys.executable} -S {Path(__file__).resolve().with_name('load_agent.py')}"
SESSIONS = 50


def foredeck(*args):
    return json.loads(subprocess.check_output(["foredeck", "--json", *args], stdin=subprocess.DEVNULL))["data"]


def dashboard(*args):
    client = Client(["foredeck", *args], limit=120)
    client.wait_for("Message")
    client.rest(3)
    return client


def long_sessions(out):
    """Each switch is to a session of 10,000 blocks that the dashboard has not shown yet."""
    names = [f"long{number}" for number in range(1, 6)]
    for number, name in enumerate(names, 1):
        foredeck("session", "create", "--name", name, "--agent", LOAD_AGENT)
        foredeck("session", "prompt", "--session", name, f"number {number}00 ; backlog 5000")
    client = dashboard("--agent", LOAD_AGENT)
    client.turn(f"number {client.turns + 1} ; prose 2")
    times = []
    for number, name in enumerate(names, 1):
        client.submit(f"/switch {name} ")
        times.append(client.wait_for(rf"TURN-END-{number}00\b") * 1000)
        client.rest(0.5)
    out["open_10000_blocks_ms"], out["open_10000_blocks_worst_ms"] = round(statistics.median(times)), round(max(times))
    client.turn(f"number {client.turns + 1} ; backlog 10000")
    client.rest(2)
    out["after_10000_pairs_mb"] = client.megabytes()
    client.close()


def many_sessions(out):
    """Each streams Markdown at 60 chunks a second, and all send the same text."""
    ids = [foredeck("session", "create", "--agent", LOAD_AGENT)["id"] for _ in range(SESSIONS)]
    client = dashboard("--session", ids[0])
    for session in ids:
        foredeck("session", "prompt", "--session", session, "--no-wait", "prose 30 60")
        client.rest(0.01)
    client.rest(1)
    out["many_key_ms"], out["many_key_worst_ms"] = client.key_delays()
    out["many_streaming"] = sum(session["state"] == "working" for session in foredeck("session", "list"))
    client.wait_for(r"TURN-END-1\b")
    texts = [foredeck("session", "wait", "--session", session)["last_turn"]["text"] for session in ids]
    out["many_whole"] = sum(text == texts[0] and len(text) > 30_000 for text in texts)
    client.close()


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # So that the daemon is measured, and ended, with the client.
    figures = {}
    long_sessions(figures)
    many_sessions(figures)
    print(json.dumps(figures))
