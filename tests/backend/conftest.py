import pytest

from support.driver import Driver


@pytest.fixture
async def backend(deck):
    """The real handlers, store and agent processes, in the test's own process."""
    async with deck.connect("local") as backend:
        yield backend


@pytest.fixture
async def session(backend):
    return await Driver.start(backend)
