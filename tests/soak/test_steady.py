"""A long day's streaming must not make the daemon grow."""

import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from support.deck import puppet

MINUTES, SESSIONS = float(os.environ.get("SOAK_MINUTES", 20)), 20

pytestmark = [pytest.mark.soak, pytest.mark.timeout(MINUTES * 60 + 300)]


def test_memory_and_file_descriptors_stay_flat(deck):
    names = [f"s{number}" for number in range(SESSIONS)]
    for name in names:
        deck.json("session", "create", "--agent", puppet(), "--name", name, "--approve", "all")
    daemon, end, samples = psutil.Process(deck.daemon_pid), time.monotonic() + MINUTES * 60, []
    deck.spawn("events", "follow", "--json", stdout=subprocess.DEVNULL)

    def stream(name):
        while time.monotonic() < end:
            steps = f"drip 200 0.05 ; backlog 5 ; shell echo hello ; edit {name}.txt {len(samples)}"
            assert deck.json("session", "prompt", steps, "--session", name)["outcome"] == "completed"
            samples.append((daemon.memory_info().rss / 2**20, daemon.num_fds()))

    with ThreadPoolExecutor(SESSIONS) as pool:
        list(pool.map(stream, names))

    quarter = len(samples) // 4
    early, late = (
        [statistics.median(each) for each in zip(*part, strict=True)]
        for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    print(f"\n{len(samples)} turns; MB and descriptors in the second quarter {early}, in the last {late}")
    assert late[0] < early[0] + 10 and late[1] < early[1] + SESSIONS
