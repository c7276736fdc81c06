import asyncio
from contextlib import AsyncExitStack

import pytest

from foredeck.backend.board.location import init_board, open_board
from foredeck.backend.board.vault import integrity, shelves
from foredeck.backend.board.worker import WorkerLoop
from foredeck.backend.model.board import Worker
from support.postgres import Cluster


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(params=["vault", pytest.param("postgres", marks=pytest.mark.servers)])
def address(request, deck):
    """A module about one store overrides this."""
    return str(deck.root / "board") if request.param == "vault" else request.getfixturevalue("cluster").new_database()


@pytest.fixture
async def another(address, deck):
    """Opens the board again, as another process would."""
    await init_board(address, deck.caller, deck.folders)
    async with AsyncExitStack() as closing:
        yield lambda: closing.enter_async_context(open_board(address, deck.caller, deck.folders))


@pytest.fixture
async def board(another):
    return await another()


@pytest.fixture
async def employ(another):
    """Starts a worker in this process. It polls so seldom that only a wake-up can move it."""
    started = []

    async def start(executor, id="w", capabilities=(), **options):
        worker = Worker(id=id, capabilities=list(capabilities))
        loop = WorkerLoop(await another(), worker, executor, **{"poll": 3600, **options})
        await loop.register()
        started.append(task := asyncio.create_task(loop.work()))
        return task

    yield start
    for task in started:
        task.cancel()
    await asyncio.gather(*started, return_exceptions=True)


@pytest.fixture
def no_grace(monkeypatch):
    """The janitor acts at once."""
    for module in (shelves, integrity):
        monkeypatch.setattr(module, "GRACE_SECONDS", 0)
