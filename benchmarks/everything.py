"""Times the commands of everything.txt and each tab, at a usual size and at ten times that. Prints one JSON object.

Each command is run once, as text, so its time includes loading its feature; one that only reads is run again too.
"""

import asyncio
import json
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

import agents
import diagnose
from board import backlog, filled
from board_tab import timed as timed_keys

from foredeck.app.common.parsing import PATHS
from foredeck.app.launcher.argv import glance
from foredeck.backend.commands.base import build
from foredeck.backend.commands.table import COMMANDS, LISTED
from support.deck import Deck, puppet, wait_until
from support.tty import Tty

USUAL = {"sessions": 100, "agents": 20, "skills": 100, "pending": 50, "done": 500, "files": 2000, "others": 10}
"""`others` is each of jobs, providers and MCP servers."""
SCREENS = {
    "inbox": ("\x1bOR", "Nothing waits"),
    "changes": ("\x1bOS", "No changes|Turn 1"),
    "files": ("\x1b[15~", "src"),
    "terminals": ("\x1b[17~", "terminal"),
    "board": ("\x1b[24~", "(?s)Pending.*Refactor the"),
    "agents": ("\x1ba", "agent-1"),
    "health": ("\x1bh", "Stuck or failing"),
    "palette": ("\x10", "Commands"),
}


async def set_up(deck, size):
    await diagnose.fill(deck.folders.data, size["sessions"], str(deck.workspace))
    agents.fill(deck.folders, deck.home, size["agents"], size["skills"])
    deck.env["VAULT_PATH"] = await filled(str(deck.root / "board"), backlog(size["pending"], size["done"]))
    for number in range(size["files"]):
        (folder := deck.workspace / f"src/{number % 50}").mkdir(parents=True, exist_ok=True)
        (folder / f"m{number}.py").write_text(f"token_{number} = {number}\n" * 50)
    deck.start_repository()
    async with deck.connect("local") as backend:

        async def call(path, **fields):
            await backend.call(build(COMMANDS[path], fields))

        await call("capability bootstrap", runtime="claude")
        await call("session search", text="quokka")
        for name in (f"n{number}" for number in range(size["others"])):
            await call("config cron jobs create", name=name, schedule="0 9 29 2 *", message="Go", agent="demo")
            await call("config providers create", name=name, platform="ollama")
            await call("config mcp servers create", name=name, command=["cat"])


def once(deck, words):
    start = time.perf_counter()
    done = deck.cli(*words)
    assert done.returncode == 0, (words, done.stderr)
    return round((time.perf_counter() - start) * 1000)


def time_commands(deck, size):
    first, again, names = {}, {}, {"PUPPET": puppet(), "TASK": str(size["pending"] + size["done"] + 1)}
    deck.json("daemon", "start")
    for line in Path(__file__).with_name("everything.txt").read_text().splitlines():
        words = [names.get(word, word) for word in shlex.split(line.lstrip("!"), comments=True)]
        if line == "!REVIEW":
            wait_until(lambda: deck.json("task", "show", 1, "--vault", "../home/small")["status"] == "done")
        elif line.startswith("!"):
            once(deck, words)
        elif words:
            first[line] = once(deck, words)
            again[line] = first[line] if COMMANDS[glance(words, PATHS).path].spec.writes else once(deck, words)
    return first, again


def time_screens(deck):
    start = time.perf_counter()
    tty = Tty(deck, "--session", "s1", cols=160, rows=48)
    tty.wait_for("They pass")
    times = {"sessions": (time.perf_counter() - start) * 1000}
    for name, (keys, shown) in SCREENS.items():
        time.sleep(0.5)
        times[name] = timed_keys(tty, keys, shown)
    return {name: round(milliseconds) for name, milliseconds in times.items()}


def measure(factor):
    with tempfile.TemporaryDirectory() as root:
        deck = Deck(Path(root).resolve())
        try:
            asyncio.run(set_up(deck, size := {name: count * factor for name, count in USUAL.items()}))
            screens, (first, again) = time_screens(deck), time_commands(deck, size)
        finally:
            deck.close()
    print(json.dumps({line: (first[line], again[line]) for line in first}), file=sys.stderr)
    timed = {glance(shlex.split(line), PATHS).path for line in first}
    return {
        "commands": len(timed),
        "median_ms": statistics.median(again.values()),
        "ninth_decile_ms": statistics.quantiles(again.values(), n=10)[-1],
        "slowest_ms": dict(sorted(again.items(), key=lambda pair: -pair[1])[:12]),
        "screens_ms": screens,
        "left_out": sum(
            entry.runs != "terminal" and not entry.alias_of and path not in timed
            for path, entry in LISTED.entries.items()
        ),
    }


if __name__ == "__main__":
    print(json.dumps({f"x{factor}": measure(factor) for factor in map(int, sys.argv[1:] or (1, 10))}))
