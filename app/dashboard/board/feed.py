"""The dashboard's copy of a board. It is kept current only while it is on show."""

import asyncio
from contextlib import suppress

from ....backend.commands.tasks import WatchBoard
from ....backend.commands.teams import ListTeams
from ....backend.errors import ForedeckError
from ....backend.model.board import BoardStatus, Card, Column
from ....backend.model.crew import Team
from ....backend.model.events import BoardChanged, BoardShown, Event
from ..desk import Desk

FIRST_CARDS, MOST_CARDS = 100, 1000
"""Of each column."""
_RETRY_SECONDS = 3


class BoardFeed:
    def __init__(self, desk: Desk, vault: str | None = None) -> None:
        self.vault = vault
        self.status: BoardStatus | None = None
        self.cards: dict[str, Card] = {}
        self.teams: list[Team] = []
        self.problems: list[str] = []
        self.failure: ForedeckError | None = None
        self.limit = self._held = FIRST_CARDS
        self.version = 0
        """It rises with every change."""
        self._desk = desk
        self._teams_differ = asyncio.Event()

    @property
    def unseen(self) -> dict[Column, int]:
        """How many tasks of each column are beyond the limit."""
        counts = self.status.counts if self.status else {}
        return {column: count - self._held for column, count in counts.items() if count > self._held}

    async def follow(self) -> None:
        """Runs until it is cancelled."""
        async with asyncio.TaskGroup() as running:
            running.create_task(self._follow_teams())
            while True:
                try:
                    await self._desk.backend.stream(WatchBoard(vault=self.vault, limit=self.limit), self._apply)
                except ForedeckError as error:
                    self.failure = error
                    self._changed()
                await asyncio.sleep(_RETRY_SECONDS)

    def look_at_teams(self) -> None:
        self._teams_differ.set()

    async def _follow_teams(self) -> None:
        """No event tells of a team, but one that starts or stops changes the workers."""
        while True:
            await self._teams_differ.wait()
            self._teams_differ.clear()
            with suppress(ForedeckError):
                self.teams = (await self._desk.backend.call(ListTeams())).items
                self._changed()

    async def _apply(self, events: list[Event]) -> None:
        alive = self._alive()
        for event in events:
            if isinstance(event, BoardShown):
                self.status, self.problems, self.failure = event.board, event.board.problems, None
                self.cards = {card.id: card for card in event.board.cards}
                self._held = self.limit
                self.look_at_teams()
            elif isinstance(event, BoardChanged):
                known = self.cards | {card.id: card for card in event.cards}
                self.status, self.problems = event.status, event.problems
                self.cards = {id: known[id] for id in event.order}
        if alive != self._alive():
            self.look_at_teams()
        self._changed()

    def _alive(self) -> list[str]:
        return [worker.id for worker in self.status.workers if worker.alive] if self.status else []

    def _changed(self) -> None:
        self.version += 1
        self._desk.changed()
