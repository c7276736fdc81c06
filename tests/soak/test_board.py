"""Real workers and `serve`, killed and paused at random: every task ends with exactly one accepted result."""

import asyncio
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import pytest

from foredeck.backend.board.location import init_board, open_board
from foredeck.backend.board.upkeep import Upkeep
from foredeck.backend.errors import ForedeckError
from support.postgres import Cluster

pytestmark = [pytest.mark.soak, pytest.mark.timeout(1800)]

LEASE = 2


class Crew:
    def __init__(self, deck, size, command):
        self.deck, self.running, self.paused, self.faults = deck, {}, {}, Counter()
        options = ("--exec", f'{command}; echo "$ACP_WORKER_ID $ACP_TASK_ID"', "--lease", LEASE, "--poll", "1s")
        self.lines = {f"w{n}": ("worker", "--id", f"w{n}", *options) for n in range(size)}
        self.lines["serve"] = ("serve", "--recovery-interval", "500ms")

    def keep_up(self):
        for name, until in list(self.paused.items()):
            if time.monotonic() > until:
                self.running[name].send_signal(signal.SIGCONT)
                del self.paused[name]
        for name, line in self.lines.items():
            if (ended := self.running.get(name)) and ended.poll() is None:
                continue
            if ended and ended.returncode != -9:  # It may have been started while the database was down.
                assert (said := ended.stderr.read()).startswith("BOARD_UNAVAILABLE"), said
            self.running[name] = self.deck.spawn(*line, stdout=subprocess.DEVNULL)

    def harm_one(self, chance):
        name, kind = chance.choice(sorted(self.lines)), chance.choice(["kill", "pause"])
        self.faults[kind] += 1
        self.running[name].send_signal(signal.SIGKILL if kind == "kill" else signal.SIGSTOP)
        if kind == "pause":
            self.paused[name] = time.monotonic() + chance.uniform(0.1, 3 * LEASE)


async def work_through(deck, *, workers, tasks, tasks_a_fault, command, halfway=None):
    chance, crew, followed = random.Random(7), Crew(deck, workers, command), []
    await init_board(None, deck.caller, deck.folders)
    async with open_board(None, deck.caller, deck.folders) as board:

        async def follow():
            async for batch in board.trail(0, follow=True):
                followed.extend(batch)

        for number in range(tasks):
            after = [str(chance.randint(1, number))] if number and chance.random() < 0.1 else []
            await board.create("Count", after=after, priority=chance.choice(["low", "normal", "high"]))
        following, began, done = asyncio.create_task(follow()), time.monotonic(), 0
        while done < tasks:
            crew.keep_up()
            await asyncio.sleep(0.1)
            with suppress(ForedeckError):
                done = (await board.status()).counts["done"]
                for task in await board.tasks("failed"):  # Only by having three of its workers harmed.
                    assert (task.release_count, task.retry_count) == (3, 0)
                    await board.retry(task.id)
            if done > crew.faults.total() * tasks_a_fault:
                crew.harm_one(chance)
            if halfway and done > tasks / 2:
                await asyncio.to_thread(halfway)
                halfway = None
        for process in crew.running.values():
            process.kill()
        await asyncio.sleep(LEASE + 1)  # The janitor leaves anything newer alone.
        await Upkeep(board).once()
        following.cancel()
        ended, trail = await board.tasks(), [event async for batch in board.trail(0) for event in batch]
        assert (await board.snapshot(1)).problems == []

    kinds = Counter(event.type for event in trail)
    print(f"\n{time.monotonic() - began:.0f} s, {dict(crew.faults)}, {dict(kinds)}")
    assert sorted(int(task.id) for task in ended) == list(range(1, tasks + 1))
    assert [task for task in ended if (task.status, task.result) != ("done", f"{task.agent} {task.id}\n")] == []
    accepted = Counter(event.task for event in trail if event.type == "task_done")
    assert set(accepted.values()) == {1}
    # In a vault, a worker can die between moving the file and adding to the trail. The janitor then says so.
    assert {task.id for task in ended} - accepted.keys() <= {e.task for e in trail if e.type == "task_recovered"}
    finished = {task.id: task.updated_at for task in ended}
    assert all(finished[id] < task.updated_at for task in ended for id in task.after)
    assert followed == trail[: len(followed)] and len(followed) > 2 * tasks and kinds["task_released"] > 5


async def test_eight_workers_on_a_vault(deck):
    deck.env["VAULT_PATH"] = str(vault := deck.root / "board")
    await work_through(deck, workers=8, tasks=1000, tasks_a_fault=10, command="sleep 0.05")
    assert {path.parent.name for path in vault.glob("tasks/*/*")} == {"done"}


async def test_sixteen_workers_on_postgresql_through_a_crash_of_the_server(deck):
    with Cluster() as cluster:

        def restart():
            cluster.stop()
            cluster.start()

        deck.env["VAULT_PATH"] = cluster.new_database()
        await work_through(deck, workers=16, tasks=10_000, tasks_a_fault=150, command="true", halfway=restart)
