"""Which Foredeck this is. The launcher imports this, so it uses only the standard library."""

import os

VERSION = "0.2.0"


def build_id() -> str:
    """Names the code that is on disk now, so that an upgrade under a running daemon is noticed."""
    backend = os.path.dirname(__file__)
    folders = [backend, os.path.join(os.path.dirname(backend), "app")]
    total = 0
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.name.endswith(".py"):
                total += entry.stat().st_mtime_ns
            elif entry.name != "__pycache__" and entry.is_dir():
                folders.append(entry.path)
    return f"{VERSION}+{total % 0xFFFFFFFB:08x}"
