"""Searching every session, and opening one at the match."""

from ...backend.commands.history import SearchSessions
from ...backend.model.search import Found
from ...widgets.dialogs.search import SearchDialog
from .desk import Desk
from .stage import Stage

_PAGE = 50


async def search_sessions(desk: Desk, request: SearchSessions | None = None) -> None:
    asked = request or SearchSessions(text="")

    async def search(text: str, before: int | None) -> Found:
        return await desk.backend.call(asked.model_copy(update={"text": text, "before": before, "limit": _PAGE}))

    if not (
        hit := await desk.dialogs.ask("Search all sessions", SearchDialog(desk.window.palette, search, asked.text))
    ):
        return
    view = await desk.frame.query_one(Stage).reveal(hit.session_id)
    if transcript := view.transcript:
        view.window.hold()  # A view that follows the end would drop the pages as they come.
        await desk.feed.reach(transcript, hit.block)
        if view.transcript is transcript:
            view.call_after_refresh(view.open_at, hit.block, hit.match)  # By then it knows its size.
