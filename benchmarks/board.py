"""Times the board: a new task to its claim, claims a second under a backlog, and a snapshot. Prints one JSON object.

With `postgres` as its argument it starts a server of its own, and measures that.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

from foredeck.backend.board.location import init_board, open_board
from foredeck.backend.board.store import TRAIL, Step
from foredeck.backend.board.vault.task_file import encode
from foredeck.backend.caller import Caller
from foredeck.backend.folders import Folders
from foredeck.backend.model.base import now
from foredeck.backend.model.board import Task
from support.postgres import Cluster

WHERE = Caller.here(), Folders.find(os.environ)
CLAIMS = 500


def backlog(pending, done):
    start, text = now() - timedelta(days=2), "Refactor the login middleware. " * 6
    for number in range(1, pending + done + 1):
        at, status = start + timedelta(seconds=number), "done" if number <= done else "pending"
        priority = ("low", "normal", "high")[number % 3]
        yield Task(id=str(number), description=text, priority=priority, status=status, created_at=at, updated_at=at)


async def filled(address, tasks):
    await init_board(address, *WHERE)
    async with open_board(address, *WHERE) as board:
        if "://" in address:
            board.store._link.read(lambda connection: connection.execute("SET synchronous_commit = off"))
        for task in tasks:
            step = Step(task, "task_done" if task.status == "done" else "task_created")
            if "://" in address:
                board.store.add(step)
            else:  # Without waiting for the disk each time.
                board.store.append(TRAIL, [step.line(task.updated_at)])
                Path(address, "tasks", task.status, f"{task.id}.json").write_bytes(encode(task))
    os.sync()
    return address


async def created_to_claimed(address):
    """By a worker in another process."""
    command = ["foredeck", "worker", "--id", "w", "--exec", "true", "--vault", await filled(address, [])]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as worker:
        async with open_board(address, *WHERE) as board:
            for number in range(31):
                task = await board.create("Count")
                while (await board.get(task.id)).status != "done":
                    await asyncio.sleep(0.05)
                await asyncio.sleep(0.1 + number / 1000)
            at = {(e.type, e.task): e.at async for batch in board.trail(0) for e in batch}
        worker.terminate()
    waits = [(at["task_claimed", str(n)] - at["task_created", str(n)]).total_seconds() * 1000 for n in range(2, 32)]
    return {"created_to_claimed_ms": statistics.median(waits), "created_to_claimed_worst_ms": max(waits)}


async def claims_a_second(address):
    """Of one worker that has just started, so its first look at the queue is counted."""
    async with open_board(address, *WHERE) as board:
        start = time.perf_counter()
        for _ in range(CLAIMS):
            assert await board.claim("w", [], 600)
        return CLAIMS / (time.perf_counter() - start)


async def snapshot_ms(address):
    start = time.perf_counter()
    async with open_board(address, *WHERE) as board:
        assert (await board.snapshot(100)).counts["done"] == 100_000
    return (time.perf_counter() - start) * 1000


async def measure(fresh):
    figures = await created_to_claimed(fresh())
    figures["claims_a_second_1000_pending"] = await claims_a_second(await filled(fresh(), backlog(1000, 10_000)))
    large = await filled(fresh(), backlog(10_000, 100_000))
    figures["snapshot_ms"] = statistics.median([await snapshot_ms(large) for _ in range(5)])
    figures["claims_a_second_10000_pending"] = await claims_a_second(large)
    print(json.dumps({name: round(value) for name, value in figures.items()}))


if __name__ == "__main__":
    if sys.argv[1:] == ["postgres"]:
        with Cluster() as cluster:
            asyncio.run(measure(cluster.new_database))
    else:
        asyncio.run(measure(iter(["idle", "small", "large"]).__next__))
