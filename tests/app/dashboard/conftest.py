from functools import partial

import pytest

from foredeck.backend.commands.sessions import CreateSession, ShowSession
from foredeck.backend.commands.turns import PromptSession
from foredeck.widgets.dialogs.guard import KeyGuard
from support.deck import eventually, puppet

from .person import at_dashboard


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(KeyGuard, "seconds", 0)
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture
def dashboard(deck):
    """`async with dashboard(...) as me`"""
    return partial(at_dashboard, deck)


class Elsewhere:
    """Another client of the same daemon."""

    def __init__(self, backend):
        self.call = backend.call

    async def start(self, name, prompt=None, *traits, **fields):
        await self.call(CreateSession(agent=puppet(*traits), name=name, **fields))
        if prompt:
            await self.prompt(name, prompt)

    async def prompt(self, name, text):
        await self.call(PromptSession(session=name, text=text, no_wait=True))

    async def session(self, name):
        return (await self.call(ShowSession(session=name, limit=0))).session

    async def until(self, name, **wanted):
        async def reached():
            session = await self.session(name)
            return all(getattr(session, key) == value for key, value in wanted.items())

        await eventually(reached, f"{name} with {wanted}")


@pytest.fixture
async def elsewhere(deck):
    async with deck.connect() as backend:
        yield Elsewhere(backend)
