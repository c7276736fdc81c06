"""From the key to the screen: the Agents tab with 500 agents and 2,000 skills. Prints one JSON object."""

import json
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from agents import fill
from board_tab import F2, cpu_percent, timed

from support.deck import Deck
from support.tty import Tty

ALT_A, DOWN, ESCAPE = "\x1b[97;3u", "\x1b[B", "\x1b"
"""As ESC and a letter, alt+a would include the time that Textual waits for the rest of a sequence."""
ROUNDS = 5


def cpu_ms(deck, tty):
    """Of the dashboard and the daemon together. Unlike the time taken, it holds on a busy machine."""
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in (tty.process.pid, deck.daemon_pid)) * 1000


def once(deck, is_last):
    tty = Tty(deck, cols=160, rows=48)
    tty.wait_for("No coding agent")
    time.sleep(1)
    before = cpu_ms(deck, tty)
    listed = timed(tty, ALT_A, r"(?s)Agents 500.*▌agent-0 ")
    figures = {
        "open_ms": listed,
        "open_cpu_ms": cpu_ms(deck, tty) - before,
        "first_detail_ms": listed + timed(tty, "", "On claude"),
        "first_detail_cpu_ms": cpu_ms(deck, tty) - before,
        "next_detail_ms": timed(tty, DOWN, r"(?s)─ agent-1 ─.*On claude"),
        "skills_open_ms": timed(tty, "s", r"(?s)8 of 2,000.*\[x\] skill-4 "),
        "skills_filter_ms": timed(tty, "1999", r"▌\[ \] skill-1999"),
    }
    timed(tty, ESCAPE, "On claude")
    if is_last:
        figures["idle_cpu_percent"] = cpu_percent(deck, tty)
    timed(tty, F2, "No coding agent")
    figures["open_again_ms"] = timed(tty, ALT_A, "Agents 500")
    tty.type("\x11")
    tty.wait_for_exit()
    deck.json("daemon", "stop", "--force")
    return figures


def measure(deck):
    """Each round has a new daemon and a new dashboard."""
    fill(deck.folders, deck.home)
    deck.json("capability", "bootstrap", "--runtime", "claude")
    deck.json("agent", "list")
    rounds = [once(deck, round == ROUNDS - 1) for round in range(ROUNDS)]
    return {name: statistics.median(each[name] for each in rounds if name in each) for name in rounds[-1]}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        deck = Deck(Path(root).resolve())
        try:
            print(json.dumps({name: round(value, 1) for name, value in measure(deck).items()}))
        finally:
            deck.close()
