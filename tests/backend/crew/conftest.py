import pytest

from support.crew import desk_of


@pytest.fixture
async def desk(deck, backend):
    (deck.workspace / "notes.txt").write_text("alpha\n")
    deck.start_repository()
    deck.settings(checkpoint_days=0)
    async with desk_of(backend) as desk:
        yield desk
