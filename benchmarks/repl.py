"""Times the `foredeck` on PATH as a REPL, through a pseudo-terminal and with the scripted agent. Prints JSON.

Each figure runs from writing a key to the emulated screen showing its effect.
"""

import argparse
import json
import os
import pty
import select
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable
from pathlib import Path

from pyghostty import Terminal

AGENT = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).parents[1] / "tests/support/puppet.py")])
COLUMNS, ROWS = 120, 40
PATIENCE = 120
CLEAR_LINE = "\x15"


class Repl:
    def __init__(self, workspace: Path, env: dict[str, str]) -> None:
        self.screen = Terminal(cols=COLUMNS, rows=ROWS)
        self.fd, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            ["foredeck", "repl", "--agent", AGENT],
            cwd=workspace,
            env=env,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)

    def type(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def until(self, is_shown: Callable[[str], bool]) -> float:
        deadline = time.perf_counter() + PATIENCE
        while not is_shown(self.screen.text()):
            if time.perf_counter() > deadline:
                raise TimeoutError(self.screen.text())
            self.read(1)
        return time.perf_counter()

    def see(self, text: str) -> float:
        return self.until(lambda screen: text in screen)

    def time(self, key: str, text: str) -> float:
        """Milliseconds from the key to the text."""
        if text in self.screen.text():
            raise ValueError(f"{text!r} is on the screen before its key")
        pressed = time.perf_counter()
        self.type(key)
        return (self.see(text) - pressed) * 1000

    def pause(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)

    def read(self, seconds: float) -> None:
        if select.select([self.fd], [], [], seconds)[0]:
            self.screen.feed(os.read(self.fd, 1 << 16))

    def clear(self) -> None:
        self.type(CLEAR_LINE)
        self.see("❯ Message")
        self.pause(0.1)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


def summary(times: list[float]) -> dict[str, float]:
    ordered = sorted(times)
    figures = {"median": statistics.median(ordered), "p95": ordered[int(len(ordered) * 0.95)], "worst": ordered[-1]}
    return {name: round(value, 1) for name, value in figures.items()}


def stop_daemon(env: dict[str, str]) -> None:
    subprocess.run(["foredeck", "daemon", "stop", "--force"], env=env, capture_output=True, check=True)


def starts(workspace: Path, env: dict[str, str], runs: int) -> dict[str, dict[str, float]]:
    """With no daemon running: to the first key echoed, and to a session whose agent is up."""
    ready: list[float] = []
    attached: list[float] = []
    for _ in range(runs + 1):
        repl = Repl(workspace, env)
        try:
            repl.see("❯ Message")
            repl.type("x")
            ready.append((repl.see("❯ x") - repl.started) * 1000)
            attached.append((repl.see("idle") - repl.started) * 1000)
        finally:
            repl.close()
            stop_daemon(env)
    return {"ready_ms": summary(ready[1:]), "session_up_ms": summary(attached[1:])}  # The first fills the caches.


def echoes(repl: Repl, prompt: str, sign: str) -> dict[str, float]:
    repl.type(f"\x1b[200~{prompt}\x1b[201~\r")
    repl.see(sign)
    draft, times = "", []
    for key in "thequickbrownfoxjumpsoverthelazydog" * 3:
        draft += key
        times.append(repl.time(key, f"❯ {draft}"))
        repl.pause(0.037)
    if "● working" not in repl.screen.text():
        raise ValueError("The reply ended before the typing did")
    repl.type("\x03")
    repl.see("· idle")
    repl.clear()
    return summary(times)


def completions(repl: Repl, cases: list[tuple[str, str]]) -> dict[str, float]:
    """Each case is a text and what the menu offers for it. The timed key deletes a typo that matched nothing."""
    times: list[float] = []
    for typed, offered in cases:
        repl.type(typed + "#")
        repl.pause(0.25)
        times.append(repl.time("\x7f", offered))
        repl.clear()
    return summary(times)


def make_files(workspace: Path, count: int) -> None:
    for number in range(count):
        path = workspace / f"packages/area_{number % 97}/part_{number % 13}/module_{number:06}.py"
        if number < 97 * 13:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    subprocess.run("git init -q && git add .", shell=True, cwd=workspace, check=True)


def measure(root: Path, files: int, runs: int) -> dict[str, object]:
    small, large = root / "small", root / "large"
    small.mkdir()
    large.mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(root), "FOREDECK_HOME": str(root / "deck")}
    env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
    figures: dict[str, object] = {"foredeck": shutil.which("foredeck"), "files": files, **starts(small, env, runs)}
    make_files(large, files)
    repl = Repl(large, env)
    try:
        repl.see("idle")
        repl.pause(2)
        numbers = [f"{number // 10 * 10 + 9:06}" for number in range(0, files - 10, files // 20)]
        names = [("/", "Cancel the running turn"), ("/session ", "Wait until a session"), ("/new ", "--agent")]
        values = [("/model ", "Large"), ("/mode ", "Default"), ("/new --agent ", "codex")]
        figures["slash_completion_ms"] = completions(repl, names * 7)
        figures["live_value_completion_ms"] = completions(repl, values * 7)
        figures["file_completion_ms"] = completions(repl, [(f"@module_{n}", f"/module_{n}.py") for n in numbers])
        figures["fuzzy_file_completion_ms"] = completions(repl, [(f"@pkmdl{n}", f"/module_{n}.py") for n in numbers])
        figures["key_to_echo_in_prose_ms"] = echoes(repl, "drip 100000 0.005", "w100 ")
        steps = " ; ".join(["backlog 5", "drip 1 0.1"] * 120)
        figures["key_to_echo_in_markdown_ms"] = echoes(repl, steps, "Step 0")
    finally:
        repl.close()
        stop_daemon(env)
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5, help="of starting")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(Path(scratch), arguments.files, arguments.runs), indent=2))
