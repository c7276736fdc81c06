"""Times a short turn in a workspace of 50,000 files, with and without its two snapshots. Prints one JSON object."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

LOAD_AGENT = f"{sys.executable} {Path(__file__).resolve().with_name('load_agent.py')}"


def timed(*args):
    start = time.perf_counter()
    subprocess.run(["foredeck", *args], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1000


def turns():
    """A file is edited before each, so that the first snapshot has something to store."""
    for number in range(9):
        Path(f"src/0/{number}/0.py").write_text(f"edited {time.time()}\n")
        yield timed("session", "prompt", "reply hi")


if __name__ == "__main__":
    for number in range(50_000):
        (path := Path(f"src/{number % 50}/{number // 50 % 50}/{number // 2500}.py")).parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(f"value = {number}\n" * 40)
    first = timed("session", "create", "--agent", LOAD_AGENT) + timed("session", "prompt", "reply hi")
    with_snapshots = statistics.median(turns())
    timed("settings", "set", "checkpoint_days", "0")
    without = statistics.median(turns())
    figures = {"first_ms": first, "turn_ms": with_snapshots, "turn_without_ms": without}
    print(json.dumps({name: round(value) for name, value in figures.items()}))
