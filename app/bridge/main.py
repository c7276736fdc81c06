"""Greets the near end, and does what the link is for. For a plain call it imports as little as the launcher."""

import json
import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...backend.errors import ForedeckError
from ...backend.folders import Folders
from ...backend.remote.wire import BEAT, BEAT_SECONDS, HELLO, HOST, RELEASE, Wire
from ..launcher import frames
from ..launcher.entering import enter


def serve() -> int:
    wire = Wire(os.dup(0), os.dup(1))
    with open(os.devnull, "r+b") as nowhere:  # Nothing that we start may touch the link.
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    os.environ.pop(HOST, None)
    with suppress(ConnectionError):
        request = json.loads(wire.receive().payload)
        if folders := _greet(wire, request):
            try:
                _do(wire, request, folders)
            except (ForedeckError, OSError) as error:
                wire.send(frames.FAILURE, json.dumps(ForedeckError.of(error).to_json()).encode())
    return 0


def _greet(wire: Wire, request: dict[str, Any]) -> Folders | None:
    """None if there is nothing more to do. The near end says why."""
    greeting: dict[str, Any] = {"release": RELEASE}
    folders = None
    if request["release"] == RELEASE:
        flags: dict[str, str] = request["flags"]
        workspace = flags.get("workspace") or "."
        try:
            os.chdir(os.path.expanduser("~"))
            if request["mode"] != "process":  # That one is given the flags themselves.
                enter("", flags)
            folders, places = Folders.find(os.environ, flags), {"cwd": ".", "home": "~", "workspace": workspace}
            greeting |= {name: os.path.realpath(os.path.expanduser(path)) for name, path in places.items()}
        except (ForedeckError, OSError) as error:
            greeting["error"] = ForedeckError.of(error).to_json()
    wire.send(HELLO, json.dumps(greeting).encode())
    return folders


def _do(wire: Wire, request: dict[str, Any], folders: Folders) -> None:
    flags = request["flags"]
    start_it = "via" not in flags or "ensure-daemon" in flags
    if request["mode"] == "channels":
        return _serve_channels(wire, folders, flags)
    threading.Thread(target=_beat, args=(wire,), daemon=True).start()
    if request["mode"] == "process":
        from .process import run_process

        return run_process(wire, request)
    from ..launcher.relay import Call

    call = Call(
        folders, **{name: request.get(name) for name in ("argv", "terminal", "display", "bookmark")}, linked=True
    )
    reply = call.send(start_it=start_it)

    def listen() -> None:
        with suppress(OSError):
            while frame := wire.receive():
                call.tell(next(name for name, kind in frames.TOLD.items() if kind == frame.kind), frame.payload)
        os._exit(0)  # The daemon must see the caller hang up, though it may have nothing to send for long.

    threading.Thread(target=listen, daemon=True).start()
    for kind, payload in reply:
        wire.send(kind, payload)
        if kind in (frames.EXIT, frames.LAST_GROUP):
            break
    return None


def _beat(wire: Wire) -> None:
    with suppress(OSError):
        while True:
            time.sleep(BEAT_SECONDS)
            wire.send(BEAT)


def _serve_channels(wire: Wire, folders: Folders, flags: Mapping[str, Any]) -> None:
    import asyncio

    from ...backend.caller import Caller
    from ...backend.remote.login import logged_in

    async def serve_backend() -> None:
        login = asyncio.create_task(logged_in(os.environ))
        await asyncio.sleep(0)  # The login shell runs beside the imports.
        from ...backend.adapter.connect import connect
        from ...backend.remote.serving import Server

        caller = Caller(os.getcwd(), {**os.environ, **await login})
        via = "local" if flags.get("via") == "local" else "daemon" if "via" in flags else None
        async with connect(via, ensure_daemon="ensure-daemon" in flags, folders=folders, caller=caller) as backend:
            await Server(backend).serve(wire)

    asyncio.run(serve_backend())
