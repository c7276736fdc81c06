"""Finding and ending everything that a child started. These calls block, so they run off the event loop."""

import ctypes
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import psutil

from ..caller import AGENT_MARK
from .variables import TERMINAL_MARK

Identity = tuple[int, float]
"""A pid and its start time: a pid alone may by now be someone else's."""

_CLOCK_SLACK = 2.0  # Start times are counted from the boot time, which moves when the clock is set.
_GRACE_SECONDS = 1
_UNCLAIMED_SECONDS = 900
"""Longer than any thread waits for the pipes of a child that has ended."""
_PR_SET_CHILD_SUBREAPER = 36


def identify(pid: int) -> set[Identity]:
    with suppress(psutil.Error):
        return {(pid, psutil.Process(pid).create_time())}
    return set()


def is_running(identity: Identity) -> bool:
    pid, started = identity
    return any(abs(start - started) < _CLOCK_SLACK for _, start in identify(pid)) and bool(_living([pid]))


def with_descendants(families: Iterable[set[Identity]]) -> list[set[Identity]]:
    """Each family's members that are still there, and their descendants, from one pass over the process table."""
    started: dict[int, float] = {}
    offspring: defaultdict[int, list[int]] = defaultdict(list)
    for pid in psutil.pids():
        with suppress(psutil.Error), (process := psutil.Process(pid)).oneshot():
            started[pid] = process.create_time()
            offspring[process.ppid()].append(pid)

    def grow(family: set[Identity]) -> set[Identity]:
        pids = [pid for pid, start in family if abs(started.get(pid, 0) - start) < _CLOCK_SLACK]
        found: set[int] = set()
        while pids:
            if (pid := pids.pop()) not in found:
                found.add(pid)
                pids += offspring[pid]
        return {(pid, started[pid]) for pid in found}

    return [grow(family) for family in families]


def marked(mark: str) -> set[Identity]:
    """Processes that inherited a child's mark. This finds those whose parent died before they were recorded."""
    found: set[Identity] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error):
            env = (process := psutil.Process(pid)).environ()
            if mark in (env.get(AGENT_MARK), env.get(TERMINAL_MARK)):
                found.add((pid, process.create_time()))
    return found


def end(family: set[Identity], mark: str, only_session: int | None = None) -> None:
    """Ask the family to leave, then kill what is left, and whatever that started meanwhile."""
    for stop in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
        (family,) = with_descendants([family | marked(mark)])
        if not (living := _living(pid for pid, _ in family if pid != os.getpid() and _is_in(pid, only_session))):
            return
        for process in living:
            with suppress(psutil.Error):
                stop(process)
        deadline = time.monotonic() + _GRACE_SECONDS
        while _living(process.pid for process in living) and time.monotonic() < deadline:
            time.sleep(0.005)


def _is_in(pid: int, session: int | None) -> bool:
    with suppress(OSError):
        return session is None or os.getsid(pid) == session
    return False


def _living(pids: Iterable[int]) -> list[psutil.Process]:
    found: list[psutil.Process] = []
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def adopt_orphans() -> None:
    """On Linux, keep a process that detaches from an agent among our descendants, where the guard knows it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap_orphans(own: set[int], noticed: dict[int, float]) -> None:
    """Collect adopted processes that have ended. asyncio collects those in `own`.

    One in our own session is most likely a thread's, such as git. `subprocess` would take it to have succeeded if its
    status were gone, so it is left for a while; `noticed` keeps the time between calls.
    """
    with suppress(ChildProcessError, ProcessLookupError):
        while sys.platform == "linux" and (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
            if ended.si_pid in own:
                return
            if os.getsid(ended.si_pid) == os.getsid(0):
                since = noticed.get(ended.si_pid, time.monotonic())
                noticed.clear()
                if time.monotonic() - since < _UNCLAIMED_SECONDS:
                    noticed[ended.si_pid] = since
                    return
            os.waitpid(ended.si_pid, os.WNOHANG)
