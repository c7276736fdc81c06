"""--host through a real sshd on loopback, beside ssh itself and the same work without it. Prints one JSON object."""

import asyncio
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from foredeck.app.common.typist import Typist
from foredeck.backend.commands.files import Download, Upload
from foredeck.backend.commands.terminals import CreateTerminal, WatchTerminals
from foredeck.backend.model.terminals import Typed
from support.deck import puppet
from support.remote import HOST, SshBox

ROUNDS, KEYS, MEGABYTES = 21, 60, 200
ROUND_TRIP = 0.1


def medians(**works):
    """Milliseconds. They take turns, so that a busy moment costs each the same."""
    times = {name: [] for name in works}
    for _ in range(ROUNDS):
        for name, work in works.items():
            start = time.perf_counter()
            assert work().returncode == 0
            times[name].append(time.perf_counter() - start)
    return {f"{name}_ms": round(statistics.median(each) * 1000) for name, each in times.items()}


async def key_to_echo(backend):
    """Keys come 30 ms apart, as when one is held down, and none waits for the echo of the last."""
    terminal = (await backend.call(CreateTerminal(command=["cat"], cols=200))).id
    typist, typed, echoed, is_watched = Typist(backend, terminal, print), [], [], asyncio.Event()

    async def hear(batch):
        is_watched.set()
        for event in batch:
            if event.type == "screen_changed" and event.screen.cursor:
                echoed.extend([time.perf_counter()] * (event.screen.cursor[0] - len(echoed)))

    watching = asyncio.create_task(backend.stream(WatchTerminals(terminal=terminal), hear))
    await is_watched.wait()
    for _ in range(KEYS):
        await asyncio.sleep(0.03)
        typed.append(time.perf_counter())
        typist.send(Typed(kind="bytes", text="a"))
    while len(echoed) < KEYS:
        await asyncio.sleep(0.01)
    watching.cancel()
    return round(statistics.median(end - start for start, end in zip(typed, echoed, strict=True)) * 1000, 1)


async def through_the_adapter(box):
    async with box.far.connect() as backend:
        found = {"key_local_ms": await key_to_echo(backend)}
    async with box.connect() as backend:
        found["key_remote_ms"] = await key_to_echo(backend)
        box.cable.delay = ROUND_TRIP / 2
        found[f"key_with_{ROUND_TRIP * 1000:.0f}_ms_round_trip_ms"] = await key_to_echo(backend)
        box.cable.delay = 0
        with open(box.near.workspace / "big", "wb") as file:
            file.writelines(os.urandom(1_000_000) for _ in range(MEGABYTES))
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        for name, copy in (("upload", Upload(source="big")), ("download", Download(path="big", target="back"))):
            start = time.perf_counter()
            await backend.call(copy)
            found[f"{name}_mb_a_second"] = round(MEGABYTES / (time.perf_counter() - start))
        found["copy_memory_growth"] = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / before, 2)
    return found


def main():
    with tempfile.TemporaryDirectory() as root:
        box = SshBox(Path(root).resolve())
        os.environ["PATH"] = f"{box.near.bin}:{os.environ['PATH']}"
        box.configure("ControlMaster auto", f"ControlPath {root}/shared", "ControlPersist 60")
        try:
            box.json("session", "create", "--agent", puppet())
            found = medians(
                ssh_true=lambda: subprocess.run(["ssh", HOST, "true"], stdin=subprocess.DEVNULL, capture_output=True),
                list_local=lambda: box.far.cli("session", "list", "--json"),
                list_remote=lambda: box.cli("session", "list", "--json"),
                turn_local=lambda: box.far.cli("session", "prompt", "hello"),
                turn_remote=lambda: box.cli("session", "prompt", "hello"),
            )
            print(json.dumps(found | asyncio.run(through_the_adapter(box))))
        finally:
            subprocess.run(["ssh", "-O", "exit", HOST], capture_output=True)
            box.close()


if __name__ == "__main__":
    main()
