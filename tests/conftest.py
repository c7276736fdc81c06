import pytest
from hypothesis import settings

from support.deck import Deck

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def deck(tmp_path):
    deck = Deck(tmp_path.resolve())
    yield deck
    deck.close()
