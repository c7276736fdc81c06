"""Runs the user's notification command when a session needs them and no window is open to say so."""

import asyncio
import os
from collections.abc import Generator
from contextlib import contextmanager
from subprocess import DEVNULL

from ..model import events
from ..model.events import Event
from ..model.safe_text import one_line
from .registry import Sessions
from .surroundings import Surroundings

_PATIENCE_SECONDS = 30


class Attention:
    def __init__(self, around: Surroundings, sessions: Sessions) -> None:
        self._around = around
        self._sessions = sessions
        self._windows = 0

    @contextmanager
    def window(self) -> Generator[None]:
        self._windows += 1
        try:
            yield
        finally:
            self._windows -= 1

    async def watch(self) -> None:
        async with asyncio.TaskGroup() as running:
            async for batch in self._around.log.follow(self._around.log.seq):
                for event in batch:
                    if (
                        not self._windows
                        and (news := _news(event))
                        and (session := self._sessions.by_id.get(event.session_id))
                    ):
                        running.create_task(self._notify(session.record.id, session.record.label, *news))

    async def _notify(self, session_id: str, label: str, reason: str, message: str) -> None:
        if not (command := self._around.settings.current().notify_command):
            return
        # As variables, never in the command: an agent wrote some of this text.
        told = {"SESSION": session_id, "TITLE": one_line(label), "REASON": reason, "MESSAGE": one_line(message)}
        env = {**self._around.env, **{f"FOREDECK_NOTIFY_{name}": value for name, value in told.items()}}
        process = await asyncio.create_subprocess_shell(command, env=env, stdin=DEVNULL, start_new_session=True)
        try:
            await asyncio.wait_for(process.wait(), _PATIENCE_SECONDS)
        except TimeoutError:
            os.killpg(process.pid, 9)


def _news(event: Event) -> tuple[str, str] | None:
    match event:
        case events.ProposalChanged(type="proposal_opened"):
            return "proposal", event.proposal.title
        case events.TurnEnded(summary=summary) if summary.error:
            return "failed", summary.error.message
        case events.TurnEnded(summary=summary) if summary.outcome in ("completed", "blocked"):
            return summary.outcome, f"The turn is {summary.outcome}."
        case _:
            return None
