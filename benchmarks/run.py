"""Runs the benchmarks, each in a fresh home, and prints a JSON line for each. Name some to run only those.

`make bench` starts it with only a loopback network, since the peers and the real agents call home.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

from support.deck import Deck  # noqa: E402
from support.lab import script_model, use_lab  # noqa: E402

LOAD_AGENT = f"{sys.executable} {HERE / 'load_agent.py'}"
BENCHMARKS = {
    "headless": ["headless_race.py"],
    "claude": ["headless_race.py"],
    "dashboard": ["screen_race.py", "--ready", "Message", "--", "foredeck", "--agent", LOAD_AGENT],
    "toad": ["screen_race.py", "--limit", "75", "--ready", "How can I help", "--", "toad", "acp", LOAD_AGENT, "."],
    "scale": ["scale.py"],
    "repl": ["repl.py"],
    "checkpoints": ["checkpoints.py"],
    "search": ["search.py"],
    "terminal": ["terminal.py"],
    "agents": ["agents.py"],
    "named": ["named_start.py"],
    "board": ["board.py"],
    "postgres": ["board.py", "postgres"],
    "board_tab": ["board_tab.py"],
    "agents_tab": ["agents_tab.py"],
    "everything": ["everything.py"],
    "diagnose": ["diagnose.py"],
    "remote": ["remote.py"],
}


def run(name, root):
    deck = Deck(Path(root).resolve())
    use_lab(deck)
    del deck.env["FOREDECK_HOME"]
    if name == "claude":
        script_model(deck, "claude")
        deck.env["AGENT_COMMAND"] = "claude-agent-acp"
    if name == "toad":
        if not (toad := shutil.which("toad", path=f"{deck.env['PATH']}:{os.environ['PATH']}")):
            return "not installed"
        (deck.bin / "toad").symlink_to(toad)
        (settings := deck.home / ".config/toad/toad.json").parent.mkdir(parents=True)
        settings.write_text('{"statistics": {"allow_collect": false}}')
    script, *arguments = BENCHMARKS[name]
    command = [sys.executable, HERE / script, *arguments]
    try:
        return json.loads(
            subprocess.check_output(command, cwd=deck.workspace, env=deck.env | {"PYTHONPATH": sys.path[0]})
        )
    finally:
        deck.cli("daemon", "stop", "--force")


if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as root:
            print(json.dumps({name: run(name, root)}), flush=True)
