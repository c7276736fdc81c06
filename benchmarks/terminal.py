"""100 MB printed in a terminal that is being watched, while a session takes turns. Prints one JSON object."""

import asyncio
import json
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from foredeck.backend.adapter.connect import connect
from foredeck.backend.caller import Caller
from foredeck.backend.commands.daemon import StopDaemon
from foredeck.backend.commands.lifetime import InspectDaemon
from foredeck.backend.commands.sessions import CreateSession
from foredeck.backend.commands.terminals import CreateTerminal, ReadTerminal, TypeInTerminal, WatchTerminals
from foredeck.backend.commands.turns import PromptSession

PUPPET = shlex.join([sys.executable, str(Path(__file__).resolve().parents[1] / "tests/support/puppet.py")])
MEGABYTES = 100


def megabyte():
    lines = (f"\x1b[32m{n:>7}\x1b[0m compiling module_{n}.c {'.' * (n % 70)} ok\n" for n in range(20_000))
    return "".join(lines).encode()[:999_999] + b"\n"


async def timed(work):
    start = time.perf_counter()
    await work
    return (time.perf_counter() - start) * 1000


async def measure(backend, root):
    session = await backend.call(CreateSession(agent=PUPPET))
    daemon = psutil.Process((await backend.call(InspectDaemon())).pid)
    prompt = PromptSession(session=session.id, text="hello")
    quiet = [await timed(backend.call(prompt)) for _ in range(10)]
    script = f"read x; cat {root}/part; echo warm; read x; cat {f'{root}/part ' * MEGABYTES}"
    terminal = (await backend.call(CreateTerminal(command=[script], rows=40, cols=120))).id
    frames = asyncio.Queue()
    watching = asyncio.create_task(backend.stream(WatchTerminals(terminal=terminal), frames.put))

    echoes = []
    for _ in range(20):
        await asyncio.sleep(0.1)
        while not frames.empty():
            frames.get_nowait()
        echoes.append(
            await timed(asyncio.gather(backend.call(TypeInTerminal(terminal=terminal, text="a")), frames.get()))
        )

    await backend.call(TypeInTerminal(terminal=terminal, enter=True))
    while "warm" not in (await backend.call(ReadTerminal(terminal=terminal, lines=1))).text:
        await asyncio.sleep(0.05)
    memory, cpu, turns = [daemon.memory_info().rss], sum(daemon.cpu_times()[:2]), []
    await backend.call(TypeInTerminal(terminal=terminal, enter=True))
    flood = asyncio.create_task(timed(backend.call(ReadTerminal(terminal=terminal, follow=True, lines=1))))
    while not flood.done():
        turns.append(await timed(backend.call(prompt)))
        memory.append(daemon.memory_info().rss)
        await asyncio.wait([flood], timeout=0.25)
    watching.cancel()
    return {
        "flood_seconds": round(flood.result() / 1000, 2),
        "flood_daemon_cpu_seconds": round(sum(daemon.cpu_times()[:2]) - cpu, 2),
        "flood_frames": frames.qsize(),
        "daemon_mb_before": round(memory[0] / 1e6),
        "daemon_mb_peak": round(max(memory) / 1e6),
        "turn_ms_quiet": round(statistics.median(quiet)),
        "turn_ms_in_flood": round(statistics.median(turns)),
        "turn_ms_in_flood_worst": round(max(turns)),
        "key_to_frame_ms": round(statistics.median(echoes), 1),
    }


async def main():
    with tempfile.TemporaryDirectory() as root:
        Path(root, "part").write_bytes(megabyte())
        (work := Path(root, "work")).mkdir()
        env = {**Caller.here().env, "FOREDECK_HOME": f"{root}/deck", "SHELL": "/bin/sh"}
        async with connect(caller=Caller(str(work), env)) as backend:
            try:
                print(json.dumps(await measure(backend, root)))
            finally:
                await backend.call(StopDaemon(force=True))


if __name__ == "__main__":
    asyncio.run(main())
