"""Random `kill -9`s of the daemon, agents, workers and clients, while all of them work."""

import json
import random
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from support.deck import puppet, wait_until

pytestmark = [pytest.mark.soak, pytest.mark.timeout(1800)]

KILLS, SESSIONS, WORKERS = 200, 5, 3
CALLS_BETWEEN_KILLS = 6


def records(output):
    """A client that is killed may leave half a line."""
    return [json.loads(line) for line in output.split("\n")[:-1]]


def processes_of(deck):
    """Whatever has this test's home, however it was started."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("HOME") == str(deck.home) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


class Load:
    def __init__(self, deck):
        self.deck, self.over = deck, threading.Event()
        self.seen, self.answers, self.tasks, self.codes = [], [], [], Counter()
        self.calls = threading.Semaphore(0)
        self.clients, self.workers = {}, {}

    def call(self, name, *args):
        self.clients[name] = client = self.deck.spawn(*args, "--stream")
        *events, last = records(client.communicate()[0]) or [{}]
        self.seen += [event for event in (*events, last) if event.get("seq")]
        self.codes[last["error"]["code"] if "error" in last else "ok" if "success" in last else "killed"] += 1
        self.calls.release()
        return last.get("data")

    def prompt(self, name):
        for turn in range(10**9):
            steps = f"flood 300 ; own sleep 999 >/dev/null 2>&1 & ; shell echo {name}-{turn} >> ran ; drip 5 0.01"
            self.call(name, "session", "prompt", steps, "--session", name)
            if self.over.is_set():
                return

    def answer(self, verb):
        while not self.over.is_set():
            for proposal in self.call(verb, "proposal", "list") or ():
                if decided := self.call(verb, "proposal", verb, proposal["id"]):
                    self.answers.append(decided["proposal"])

    def add_tasks(self):
        while not self.over.is_set():
            if task := self.call("tasks", "task", "create", "Count"):
                self.tasks.append(task["id"])

    def keep_running(self, name, *args):
        while not self.over.is_set():
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            self.workers[name] = worker = self.deck.spawn(*args, **quiet)
            while worker.poll() is None and not self.over.wait(0.1):
                pass

    def kill_one(self, chance):
        """Which kind it was, or None if there was none of that kind."""
        kind, daemon = chance.choice(["daemon", "agent", "agent", "client", "client", "worker"]), self.deck.daemon_pid
        with suppress(psutil.Error, IndexError):
            started = {"client": self.clients, "worker": self.workers}.get(kind, {})
            pids = [process.pid for process in list(started.values()) if process.returncode is None]
            if kind == "daemon" and daemon:
                pids = [daemon]
            elif kind == "agent" and daemon:
                pids = [p.pid for p in psutil.Process(daemon).children() if "puppet.py" in " ".join(p.cmdline())]
            psutil.Process(chance.choice(pids)).kill()
            return kind
        return None


def test_nothing_is_lost_answered_twice_or_left_running(deck):
    names, load, chance, kills = [f"s{n}" for n in range(SESSIONS)], Load(deck), random.Random(10), Counter()
    for name in names:
        deck.json("session", "create", "--agent", puppet(), "--name", name)
    deck.json("init")
    work = ("--exec", "sleep 0.2; echo $ACP_TASK_ID", "--lease", "3s", "--poll", "1s")
    with ThreadPoolExecutor(20) as pool:
        try:
            running = [pool.submit(load.prompt, name) for name in names]
            running += [pool.submit(load.answer, "approve"), pool.submit(load.answer, "reject")]
            running += [
                pool.submit(load.add_tasks),
                pool.submit(load.keep_running, "serve", "serve", "--recovery-interval", "1s"),
            ]
            running += [pool.submit(load.keep_running, n, "worker", "--id", f"w{n}", *work) for n in range(WORKERS)]
            while kills.total() < KILLS:
                assert all(load.calls.acquire(timeout=60) for _ in range(CALLS_BETWEEN_KILLS))
                kills.update(filter(None, [load.kill_one(chance)]))
        finally:
            load.over.set()
            wait_until(lambda: deck.cli("daemon", "stop", "--force") and all(job.done() for job in running))
    for job in running:
        job.result()

    def unfinished():
        return [task for task in deck.json("task", "list") if task["status"] in ("pending", "doing")]

    last = [deck.spawn("serve", "--recovery-interval", "1s"), deck.spawn("worker", "--id", "last", *work)]
    while left := len(unfinished()):
        wait_until(lambda: len(unfinished()) < left)
    tasks = {task["id"]: task for task in deck.json("task", "list")}
    log = records(deck.cli("events", "follow", "--since", 0, "--no-wait", "--json").stdout)[:-1]
    print(f"\n{dict(kills)}\n{dict(load.codes)}\n{len(log)} events, {len(load.answers)} answers, {len(tasks)} tasks")

    stored = {event["seq"]: event for event in log}
    assert [event for event in load.seen if stored.get(event["seq"]) != event] == []
    assert "INTERNAL_ERROR" not in load.codes and len(load.answers) > 20

    closed = [event["proposal"] for event in log if event["type"] == "proposal_closed"]
    opened = [event["proposal"]["id"] for event in log if event["type"] == "proposal_opened"]
    assert sorted(opened) == sorted(proposal["id"] for proposal in closed) == sorted(set(opened))
    assert {(p["status"], p["decided_by"]) for p in closed} <= {
        ("approved", "person"),
        ("rejected", "person"),
        ("cancelled", "system"),
    }
    assert all(answer in closed for answer in load.answers)
    assert len({answer["id"] for answer in load.answers}) == len(load.answers)
    approved = {proposal["command"].split()[1] for proposal in closed if proposal["status"] == "approved"}
    ran = (deck.workspace / "ran").read_text().split()
    assert len(ran) == len(set(ran)) and set(ran) <= approved

    assert set(load.tasks) <= set(tasks) and len(load.tasks) > 20
    assert all(task["status"] == "done" or task["release_count"] >= 3 for task in tasks.values())

    for process in [*last, *load.workers.values()]:
        process.terminate()
        process.wait()
    deck.json("daemon", "stop", "--force")
    wait_until(lambda: not processes_of(deck), str([process.cmdline() for process in processes_of(deck)]))
