"""Time `foredeck` and `acpx`, both on PATH, on the same work in turn.

Prints one JSON object: for each job, median milliseconds and acpx's time over Foredeck's.
With $AGENT_COMMAND set it times one turn from nothing with that agent instead.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

LOAD_AGENT = f"{sys.executable} {Path(__file__).resolve().with_name('load_agent.py')}"


def timed(command, expected):
    start = time.perf_counter()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    elapsed = time.perf_counter() - start
    if done.returncode or expected.encode() not in done.stdout:
        sys.exit(f"{' '.join(command[:4])} gave exit {done.returncode} or no {expected!r}: {done.stderr[-200:]!r}")
    return elapsed * 1000


def race(ours, theirs, expected, runs):
    pairs = [(timed(ours, expected), timed(theirs, expected)) for _ in range(runs)]
    foredeck, acpx = (statistics.median(side) for side in zip(*pairs, strict=True))
    return {"foredeck_ms": round(foredeck), "acpx_ms": round(acpx), "ratio": round(acpx / foredeck, 2)}


def main():
    real = os.environ.get("AGENT_COMMAND")
    agent = real or LOAD_AGENT
    ours, theirs = ["foredeck", "--json"], ["acpx", "--format", "json", "--agent", agent]
    if real:
        text = "[[step:text]]"
        return {
            "cold": race([*ours, "run", text, "--agent", agent, "--via", "local"], [*theirs, "exec", text], "Hello", 5)
        }
    timed([*ours, "session", "create", "--name", "race", "--agent", agent], "race")
    timed([*theirs, "sessions", "new", "--name", "race"], "")
    our_turn, their_turn = [*ours, "session", "prompt", "--session", "race"], [*theirs, "prompt", "-s", "race"]
    return {
        "list": race([*ours, "session", "list"], [*theirs, "sessions", "list", "--local"], "race", 9),
        "turn": race([*our_turn, "reply hi"], [*their_turn, "reply hi"], "TURN-END", 5),
        "flood": race([*our_turn, "--stream", "flood 100000"], [*their_turn, "flood 100000"], "w99999", 1),
    }


if __name__ == "__main__":
    print(json.dumps(main()))
