"""All the sessions in a store: making, finding and deleting them, and looking after their agents."""

import asyncio
import os
from typing import Any

from ..background import finish_in_thread
from ..errors import Code, ForedeckError
from ..model import events
from ..model.base import now
from ..model.sessions import Session
from ..paths import is_within
from ..store import queries
from ..workspace import worktrees
from .journal import Journal
from .live import LiveSession
from .recovery import recover
from .surroundings import Surroundings

_LINE_SECONDS = 0.1


class Sessions:
    def __init__(self, around: Surroundings) -> None:
        self.by_id: dict[str, LiveSession] = {}
        self._around = around
        self._line = asyncio.Lock()
        self._admitted: set[LiveSession] = set()

    async def load(self) -> None:
        for record in await self._around.database.run(queries.sessions):
            session = self.by_id[record.id] = LiveSession(record, self._around, self._make_room, self._live_journal)
            await recover(session)

    def create(self, **fields: Any) -> LiveSession:
        self.check_name(fields.get("name"))
        while (session_id := os.urandom(3).hex()) in self.by_id or self.named(session_id):
            pass
        record = Session(id=session_id, created_at=now(), active_at=now(), **fields)
        session = self.by_id[session_id] = LiveSession(record, self._around, self._make_room, self._live_journal)
        session.journal.emit(events.SessionUpdated(session=record))
        return session

    def check_name(self, name: str | None, owner: LiveSession | None = None) -> None:
        if name and (holder := self.named(name)) and holder is not owner:
            message = f"The session {holder.record.id} is already named {name}."
            raise ForedeckError(Code.SESSION_CONFLICT, message, field="name", name=name, session_id=holder.record.id)

    def named(self, reference: str) -> LiveSession | None:
        return self.by_id.get(reference) or next((s for s in self.by_id.values() if s.record.name == reference), None)

    def get(self, reference: str) -> LiveSession:
        if not (session := self.named(reference)):
            message = f"No session has the id or name {reference}."
            raise ForedeckError(
                Code.SESSION_NOT_FOUND, message, field="session", suggested_command="foredeck session list"
            )
        return session

    def home_of(self, folder: str) -> str:
        """The place in the user's checkout that a session's worktree stands for; any other folder is its own."""
        records = (session.record for session in self.by_id.values() if session.record.worktree)
        return next((record.home for record in records if record.workspace == folder), folder)

    def only_one_at(self, folder: str) -> LiveSession:
        """The live session of the nearest workspace that holds the folder."""
        live = (session for session in self.by_id.values() if session.record.state != "stopped")
        places = ((session, place) for session in live for place in session.record.places)
        holding = [(session, len(place)) for session, place in places if is_within(folder, place)]
        nearest = max((length for _, length in holding), default=0)
        found = [session for session, length in holding if length == nearest]
        if len(found) == 1:
            return found[0]
        if not found:
            raise self._none_live_at(folder)
        listed = [{"id": session.record.id, "label": session.record.label} for session in found]
        names = ", ".join(f"{entry['id']} ({entry['label']})" for entry in listed)
        raise ForedeckError(
            Code.SESSION_AMBIGUOUS,
            f"Several sessions are live here: {names}. Name one with --session, or choose one with `session use`.",
            field="session",
            sessions=listed,
            suggested_command=f"foredeck session use {listed[0]['id']}",
        )

    def _none_live_at(self, folder: str) -> ForedeckError:
        """`run` leaves its session stopped, and that is the one meant by an `undo` just after."""
        message, suggestion = "No session is live in this folder.", "foredeck session create"
        here = (s.record for s in self.by_id.values() if any(is_within(folder, place) for place in s.record.places))
        if latest := max(here, key=lambda record: record.active_at, default=None):
            message += f" For the latest here ({latest.label}), add --session {latest.id}."
            suggestion = "foredeck session list"
        else:
            message += " Name one with --session, or create one."
        return ForedeckError(Code.SESSION_NOT_FOUND, message, field="session", suggested_command=suggestion)

    async def delete(self, session: LiveSession) -> None:
        self.by_id.pop(session.record.id, None)
        await session.stop()
        try:  # Before the deletion is logged, since that is what wipes the database's journal.
            await self._around.checkpoints.prune(session.record.id, session.record.workspace)
        finally:
            session.journal.close()
        await self._around.payloads.delete(session.record.id)
        if worktree := session.record.worktree:
            await finish_in_thread(worktrees.remove, worktree, self._around.env)

    def active(self) -> list[LiveSession]:
        """Those with an agent that is up, or on its way."""
        self._admitted = {session for session in self._admitted if session.link.phase != "down"}
        return list(self._admitted)

    def look_after(self) -> None:
        """Called every second: notices a stall, and frees the memory of agents that have long been idle."""
        patience = self._around.settings.current().idle_agent_seconds
        for session in self.active():
            if session.journal.turn:
                session.journal.update()
            elif session.link.agent and session.can_sleep and session.silent_seconds > patience:
                self._around.background.start(_sleep_if_idle(session))

    async def stop_all(self) -> None:
        waiting = [session for session in self.by_id.values() if session.link.phase != "down" or session.queue]
        await asyncio.gather(*(session.stop(for_good=False) for session in waiting))

    def _live_journal(self, session_id: str) -> Journal | None:
        session = self.by_id.get(session_id)
        return session.journal if session and session.record.state != "stopped" else None

    async def _make_room(self, session: LiveSession) -> None:
        """Under a cap on running agents, the one idle longest gives up its place, or else sessions wait in line."""
        self._admitted.discard(session)
        async with self._line if self._around.settings.current().max_running_agents else asyncio.Lock():
            while (
                0 < self._around.settings.current().max_running_agents <= len(others := set(self.active()) - {session})
            ):
                if idle := [other for other in others if other.link.agent and other.can_sleep]:
                    await max(idle, key=lambda other: other.silent_seconds).link.doze()
                else:
                    self._show_line()
                    await asyncio.sleep(_LINE_SECONDS)
            self._admitted.add(session)

    def _show_line(self) -> None:
        for session in self.by_id.values():
            if session.link.phase == "starting" and session not in self._admitted:
                session.link.wait_in_line()


async def _sleep_if_idle(session: LiveSession) -> None:
    if session.can_sleep:
        await session.link.doze()
