"""Short ways to drive one session through a backend."""

import asyncio
import json
from dataclasses import replace

from foredeck.backend.caller import AGENT_MARK, CONVERSATION
from foredeck.backend.commands.proposals import ListProposals
from foredeck.backend.commands.sessions import CreateSession, ShowSession
from foredeck.backend.commands.turns import PromptSession, WaitSession
from foredeck.backend.commands.watch import FollowEvents
from foredeck.backend.errors import ForedeckError

from .deck import eventually, puppet


async def failure(awaitable):
    """The error that it must raise."""
    try:
        result = await awaitable
    except ForedeckError as error:
        return error
    raise AssertionError(f"It did not fail: {result!r}")


def as_agent(backend, session_id):
    env = {**backend.caller.env, AGENT_MARK: "1", CONVERSATION: session_id}
    return backend._host.backend(replace(backend.caller, env=env))


def said(text, what):
    """The JSON of the last `what=JSON` that the scripted agent reported."""
    return json.loads([line for line in text.split("\n") if line.startswith(f"{what}=")][-1].partition("=")[2])


def update(kind, /, **fields):
    """A step that sends any update."""
    return "update " + json.dumps({"sessionUpdate": kind, **fields})


def permission(kind="execute", options=(("yes", "allow_once"), ("no", "reject_once")), **call):
    """A step that sends any permission request."""
    offered = [{"optionId": id, "name": id.title(), "kind": option_kind} for id, option_kind in options]
    request = {"toolCall": {"toolCallId": "asked", "title": "Asked", "kind": kind, **call}, "options": offered}
    return "ask session/request_permission " + json.dumps(request)


class Driver:
    def __init__(self, backend, session_id):
        self.backend, self.id = backend, session_id

    @classmethod
    async def start(cls, backend, *traits, **fields):
        return cls(backend, (await backend.call(CreateSession(agent=puppet(*traits), **fields))).id)

    async def call(self, command, /, **fields):
        return await self.backend.call(command(session=self.id, **fields))

    async def prompt(self, text, **fields):
        return await self.call(PromptSession, text=text, **fields)

    def begin(self, text, **fields):
        """The prompt as a task, to await later."""
        return asyncio.ensure_future(self.prompt(text, **fields))

    async def record(self):
        return (await self.call(ShowSession, limit=0)).session

    async def reaches(self, **expected):
        async def there():
            record = await self.record()
            return all(getattr(record, name) == value for name, value in expected.items())

        await eventually(there, str(expected))

    async def blocks(self, kind=None):
        return [block for block in (await self.call(ShowSession, limit=10**5)).blocks if kind in (None, block.kind)]

    async def says(self, text):
        async def there():
            return any(text in block.text for block in await self.blocks("message"))

        await eventually(there, text)

    async def proposals(self, status="pending"):
        return (await self.call(ListProposals, status=status)).items

    async def proposal(self):
        """The first that waits, once one does."""
        return (await eventually(self.proposals))[0]

    async def idle(self):
        return (await self.call(WaitSession)).last_turn

    async def events(self):
        found = []

        async def collect(batch):
            found.extend(batch)

        await self.backend.stream(FollowEvents(session=self.id, since=0, no_wait=True), collect)
        return found
