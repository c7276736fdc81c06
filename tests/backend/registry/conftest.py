import pytest

from support.registry import serving


@pytest.fixture(autouse=True)
def registry(deck):
    """For every test here, so that none can ask the public one."""
    with serving(deck) as registry:
        yield registry
