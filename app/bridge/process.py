"""Runs a whole `foredeck` for the near end, on a terminal or on pipes as its own streams are."""

import asyncio
import fcntl
import json
import os
import select
import signal
import subprocess
import termios
import threading
from contextlib import suppress
from typing import Any

from ...backend.folders import Folders
from ...backend.remote.link import FOREDECK
from ...backend.remote.login import logged_in
from ...backend.remote.wire import Wire, write_all
from ..launcher import frames
from ..launcher.abroad.routing import is_shell
from ..launcher.argv import glance
from ..launcher.routes import PATHS

_LAST_OUTPUT_SECONDS = 0.1
_SIGNALLED = 128


def run_process(wire: Wire, request: dict[str, Any]) -> None:
    argv, ttys, folder = request["argv"], request["ttys"], None
    # A login may name other folders, and then this command would speak of another daemon than the rest do.
    env = {
        **os.environ,
        **asyncio.run(logged_in(os.environ)),
        **Folders.find(os.environ).as_env(),
        **request["display"],
    }
    if is_shell(glance(argv, PATHS)):
        argv, folder = [env.get("SHELL") or "/bin/sh", "-c", argv[-1]], argv[-2]
    else:
        argv = [*FOREDECK, *argv]
    pty, its_pty = os.openpty()
    termios.tcsetwinsize(pty, request["size"])
    streams = [its_pty if is_tty else subprocess.PIPE for is_tty in ttys]
    child = subprocess.Popen(
        argv,
        cwd=folder,
        env=env,
        stdin=streams[0],
        stdout=streams[1],
        stderr=streams[2],
        bufsize=0,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(its_pty, termios.TIOCSCTTY, 0) if ttys[0] else None,
    )
    threading.Thread(target=_listen, args=(wire, child, pty), daemon=True).start()
    outputs = {
        pipe.fileno(): kind for pipe, kind in ((child.stdout, frames.STDOUT), (child.stderr, frames.STDERR)) if pipe
    }
    try:
        _pass_output(wire, child, outputs | {pty: frames.STDOUT if ttys[1] else frames.STDERR})
    finally:
        _signal(child, signal.SIGHUP)
    status = child.wait()
    wire.send(frames.EXIT, str(status if status >= 0 else _SIGNALLED - status).encode())


def _pass_output(wire: Wire, child: subprocess.Popen[bytes], outputs: dict[int, bytes]) -> None:
    """Until the process has ended and gone quiet: what it left in the background may hold its streams for good."""
    while True:
        has_ended = child.poll() is not None
        ready = select.select(list(outputs), [], [], 0 if has_ended else _LAST_OUTPUT_SECONDS)[0]
        if has_ended and not ready:
            return
        for fd in ready:
            if data := os.read(fd, 1 << 16):
                wire.send(outputs[fd], data)
            else:
                del outputs[fd]
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_LAST_OUTPUT_SECONDS)


def _listen(wire: Wire, child: subprocess.Popen[bytes], pty: int) -> None:
    with suppress(ConnectionResetError):
        while frame := wire.receive():
            with suppress(OSError, ValueError):  # It may have stopped reading.
                if frame.kind == frames.RESIZE:
                    termios.tcsetwinsize(pty, json.loads(frame.payload))
                elif frame.kind == frames.SIGNAL:
                    _signal(child, signal.Signals[frame.payload.decode()])
                elif frame.payload:
                    write_all(child.stdin.fileno() if child.stdin else pty, frame.payload)
                elif child.stdin:
                    child.stdin.close()
    _signal(child, signal.SIGHUP)


def _signal(child: subprocess.Popen[bytes], number: int) -> None:
    if child.poll() is None:
        with suppress(OSError):
            os.killpg(child.pid, number)
