import asyncio
import os

import pytest

from foredeck.backend.adapter.ssh import SshBackend
from foredeck.backend.remote.link import Address
from foredeck.backend.remote.serving import Server
from foredeck.backend.remote.wire import Wire
from support.remote import Box


class Pipes(Wire):
    """A link that has been greeted, with its far end in this process."""

    def __init__(self, far):
        (incoming, their_outgoing), (their_incoming, outgoing) = os.pipe(), os.pipe()
        super().__init__(incoming, outgoing)
        self.far_end = Wire(their_incoming, their_outgoing)
        self.address = Address("box", {}, {})
        self.greeting = {"cwd": str(far.workspace), "home": str(far.home)}

    def close(self):
        os.close(self.outgoing)


@pytest.fixture
def box(tmp_path):
    box = Box(tmp_path.resolve())
    yield box
    box.close()


@pytest.fixture
def pipes(box):
    return Pipes(box.far)


@pytest.fixture
async def abroad(box, pipes):
    async with box.far.connect("local") as far:
        serving = asyncio.create_task(Server(far).serve(pipes.far_end))
        async with SshBackend(pipes, box.near.folders, box.near.caller) as backend:
            yield backend
        await serving
