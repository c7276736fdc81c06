"""The MCP SDK is slow to import, so the modules that use it are loaded on first need, off the event loop."""

import asyncio
import logging
from importlib import import_module


async def load(module: str) -> None:
    # These log whole addresses and whatever a server sends, and either may hold a secret.
    for name in ("mcp.client", "client", "httpx2", "httpcore2"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    await asyncio.to_thread(import_module, f"{__package__}.{module}")
