"""Short ways to give tasks to agents and review their work."""

from contextlib import asynccontextmanager

from foredeck.backend.board.location import open_board
from foredeck.backend.commands.proposals import ListProposals
from foredeck.backend.commands.sessions import ShowSession
from foredeck.backend.commands.teams import StartOneWorker

from .deck import eventually, puppet


def steps(*each):
    """A text of which the scripted agent does these steps, and says the rest back."""
    return " ; ".join(("Work\n", *each, "That is all."))


class Desk:
    def __init__(self, backend, board):
        self.backend, self.board = backend, board

    async def call(self, command, /, **fields):
        return await self.backend.call(command(**fields))

    async def hire(self, *traits, **fields):
        return await self.call(StartOneWorker, **{"agent": puppet(*traits), "approve": "edits", **fields})

    async def add(self, *each, **fields):
        return (await self.board.create(steps(*each), **fields)).id

    async def reaches(self, id, column):
        async def there():
            task = await self.board.get(id)
            assert task.column != "failed" or column == "failed", task.last_error
            return task.column == column and task

        return await eventually(there, f"task {id} in {column}")

    async def finish(self, *each, **fields):
        return await self.reaches(await self.add(*each, **fields), "review")

    async def session(self, id):
        async def there():
            return (work := (await self.board.get(id)).work) and work.session

        return (await self.call(ShowSession, session=await eventually(there), limit=0)).session

    async def proposal(self):
        async def waiting():
            return (await self.call(ListProposals)).items

        return (await eventually(waiting))[0]


@asynccontextmanager
async def desk_of(backend):
    async with open_board(None, backend.caller, backend.folders) as board:
        yield Desk(backend, board)
