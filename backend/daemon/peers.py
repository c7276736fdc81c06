"""Which process is at the other end of a connection, and whether it runs for an agent."""

import os
import socket
import struct
import sys
from collections.abc import Container
from contextlib import suppress

import psutil

from ..caller import AGENT_MARK
from ..folders import Folders
from .start import DAEMON_MODULE

Address = tuple[str, int]

_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # macOS


def unix_peer(connection: socket.socket) -> int:
    if sys.platform == "linux":
        return struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
    return connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)


def tcp_peer(client: Address, server: Address) -> int | None:
    """TCP does not say, so this looks through processes for the one that holds the client's end. It blocks.

    A daemon holds one only as a port forward, behind which anyone could be.
    """
    for pid in reversed(psutil.pids()):  # A client is usually among the youngest.
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if any(held.laddr == client and held.raddr == server for held in process.net_connections("tcp")):
                return None if DAEMON_MODULE in process.cmdline() else pid
    return None


def runs_for_agent(pid: int | None, daemon: int | None, folders: Folders, terminals: Container[int] = ()) -> bool:
    """A process that is unknown, or can no longer be examined, does: the answer guards what agents may do.

    So does one under any other host of the same settings and rules, or an agent could reach them with --data-dir.
    Under the daemon, only the line of a person's terminal does not: `terminals` are the pids that head those lines.
    An orphan falls to the daemon itself, never to a terminal, so no agent's process can join one.
    """
    if pid is None:
        return True
    try:
        while pid > 1:
            child, pid = pid, psutil.Process(pid).ppid()
            if child not in terminals if pid == daemon else _hosts_agents(pid, folders):
                return True
    except psutil.Error:
        return True
    return False


def _hosts_agents(pid: int, folders: Folders) -> bool:
    """The environment that a process started with stays readable, whatever its children do with theirs."""
    with suppress(psutil.Error, OSError):
        env = (process := psutil.Process(pid)).environ()
        if (config := env.get("FOREDECK_CONFIG_DIR")) and os.path.realpath(config) == os.path.realpath(folders.config):
            return AGENT_MARK in env or DAEMON_MODULE in process.cmdline()
    return False
