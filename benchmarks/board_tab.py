"""From the key to the screen: the Board tab on 10,000 pending and 100,000 done tasks. Prints one JSON object."""

import asyncio
import json
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from board import backlog, filled

from support.deck import Deck
from support.tty import Tty

F2, F12 = "\x1bOQ", "\x1b[24~"
ROUNDS, IDLE_SECONDS = 5, 20


def timed(tty, keys, pattern):
    start = time.perf_counter()
    tty.type(keys)
    tty.wait_for(pattern)
    return (time.perf_counter() - start) * 1000


def cpu_seconds(deck, tty):
    """Of the dashboard and the daemon together."""
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in (tty.process.pid, deck.daemon_pid))


def cpu_percent(deck, tty):
    time.sleep(2)
    before = cpu_seconds(deck, tty)
    time.sleep(IDLE_SECONDS)
    return (cpu_seconds(deck, tty) - before) / IDLE_SECONDS * 100


def measure(deck):
    deck.env["VAULT_PATH"] = asyncio.run(filled(str(deck.root / "board"), backlog(10_000, 100_000)))
    opened, spent, figures = [], [], {}
    for round in range(ROUNDS):  # Each with a new daemon and a new dashboard, so that nothing is warm but the disk.
        tty = Tty(deck, cols=160, rows=48)
        tty.wait_for("No coding agent")
        time.sleep(1)
        before = cpu_seconds(deck, tty)
        opened.append(timed(tty, F12, r"(?s)Pending 10,000.*Done 100,000.*Refactor the"))
        spent.append((cpu_seconds(deck, tty) - before) * 1000)
        if round == ROUNDS - 1:
            figures["idle_on_show_cpu_percent"] = cpu_percent(deck, tty)
            timed(tty, F2, "No coding agent")
            figures["idle_hidden_cpu_percent"] = cpu_percent(deck, tty)
            figures["open_again_ms"] = timed(tty, F12, "Pending 10,000")
        tty.type("\x11")
        tty.wait_for_exit()
        deck.json("daemon", "stop", "--force")
    figures["open_cpu_ms"] = statistics.median(spent)
    return {"open_ms": statistics.median(opened), "open_worst_ms": max(opened), **figures}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        deck = Deck(Path(root).resolve())
        try:
            print(json.dumps({name: round(value, 1) for name, value in measure(deck).items()}))
        finally:
            deck.close()
