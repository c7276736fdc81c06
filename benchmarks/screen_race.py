"""Time a terminal ACP client from outside, as a person at its keyboard sees it.

    screen_race.py [--ready REGEX] [--only NAME ...] -- CLIENT COMMAND ...

The client must open a session on load_agent.py with its prompt focused. Each
scenario gets a fresh client on a 120x40 terminal. CPU and memory cover every
process that the client started, daemons too, less the agent. Linux only.
Prints one JSON object; null means not reached within --limit seconds.
"""

import argparse
import ctypes
import fcntl
import json
import os
import pty
import random
import re
import select
import statistics
import struct
import sys
import termios
import time
from contextlib import suppress

import psutil
from pyghostty import Terminal

PR_SET_CHILD_SUBREAPER = 36


class Client:
    def __init__(self, command, limit):
        self.limit, self.turns = limit, random.randrange(1000, 9000)
        self.screen = Terminal(cols=120, rows=40)
        self.started = time.monotonic()
        pid, self.fd = pty.fork()
        if pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
            os.execvpe(command[0], command, {**os.environ, "TERM": "xterm-256color"})
        self.screen.on_reply(self.send)

    def send(self, data):
        os.write(self.fd, data)

    def pump(self, seconds):
        if select.select([self.fd], [], [], seconds)[0]:
            self.screen.feed(os.read(self.fd, 1 << 20))

    def rest(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.pump(0.01)

    def wait_for(self, pattern):
        start = time.monotonic()
        while not re.search(pattern, self.screen.text()):
            if time.monotonic() - start > self.limit:
                raise TimeoutError(pattern)
            self.pump(0.005)
        return time.monotonic() - start

    def submit(self, script):
        self.send(script.encode())
        self.wait_for(re.escape(script))
        self.rest(0.3)
        self.send(b"\r")
        self.turns += 1

    def turn(self, script):
        self.submit(script)
        return self.wait_for(rf"TURN-END-{self.turns}\b")

    def key_delays(self):
        """Median and worst milliseconds from a key to its echo."""
        typed, delays = "", []
        for key in "zqxjkvzqxjkvzqxjkvzqxjkvzqxjkv":
            typed += key
            self.send(key.encode())
            delays.append(self.wait_for(typed) * 1000)
            self.rest(0.1)
        return round(statistics.median(delays[2:])), round(max(delays[2:]))

    def processes(self):
        alive = [p for p in psutil.Process().children(recursive=True) if p.status() != psutil.STATUS_ZOMBIE]
        return [p for p in alive if not any(word.endswith("load_agent.py") for word in p.cmdline()[:2])]

    def cpu(self):
        return sum(sum(p.cpu_times()[:2]) for p in self.processes())

    def megabytes(self):
        return round(sum(p.memory_full_info().pss for p in self.processes()) / 1e6)

    def close(self):
        mine = psutil.Process().children(recursive=True)
        for process in mine:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(mine, timeout=5)
        os.close(self.fd)


def idle(client, out):
    out["idle_key_ms"], _ = client.key_delays()
    cpu = client.cpu()
    client.rest(4)
    out["idle_cpu_percent"] = round((client.cpu() - cpu) / 4 * 100, 1)
    out["idle_mb"] = client.megabytes()


def stream(client, out):
    """12 KB of Markdown at 60 chunks a second (10 s, a fast model), typing all the while."""
    client.submit("prose 12 60")
    cpu, start = client.cpu(), time.monotonic()
    client.rest(4)
    out["stream_key_ms"], out["stream_key_worst_ms"] = client.key_delays()
    client.wait_for(rf"TURN-END-{client.turns}\b")
    out["stream_s"] = round(time.monotonic() - start, 1)
    out["stream_cpu_s"] = round(client.cpu() - cpu, 1)


def burst(client, out):
    out["burst_20kb_s"] = round(client.turn("prose 20"), 2)


def backlog(client, out):
    out["backlog_100_s"] = round(client.turn("backlog 100"), 2)
    client.rest(2)
    out["backlog_key_ms"], _ = client.key_delays()
    out["backlog_mb"] = client.megabytes()


def main():
    scenarios = {run.__name__: run for run in (idle, stream, burst, backlog)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ready", default=r"\S", help="text on screen once the prompt takes keys")
    parser.add_argument("--only", action="append", choices=scenarios)
    parser.add_argument("--limit", type=float, default=120)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # a daemon stays our descendant
    out, starts = {}, []
    for name in options.only or scenarios:
        client = Client(options.command, options.limit)
        try:
            client.wait_for(options.ready)
            client.send(b"zq")  # ready means that a key is taken, not that a prompt is painted
            client.wait_for("zq")
            starts.append(time.monotonic() - client.started)
            client.send(b"\x7f\x7f")
            client.rest(3)
            client.turn(f"number {client.turns + 1} ; reply hello")
            client.rest(1)
            scenarios[name](client, out)
        except (TimeoutError, OSError):
            out[name] = None
            print(f"{name} stopped on this screen:\n{client.screen.text()}", file=sys.stderr)
        finally:
            client.close()
    print(json.dumps({"ready_s": round(statistics.median(starts), 2) if starts else None, **out}))


if __name__ == "__main__":
    main()
