"""Searching every session."""

from .desk import Desk


async def search_sessions(desk: Desk) -> None:
    await desk.dialogs.ask_text("Search all sessions")
