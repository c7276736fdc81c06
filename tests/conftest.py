import gc
import signal

import pytest
from hypothesis import settings

from support.deck import Deck

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl+C, and so would every program that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """All of Foredeck and its libraries are loaded by now, and looking through them for garbage is wasted time."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def deck(tmp_path):
    deck = Deck(tmp_path.resolve())
    yield deck
    deck.close()
