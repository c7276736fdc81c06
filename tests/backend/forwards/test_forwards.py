import asyncio
import random
import socket

import pytest

from foredeck.backend.commands.forwards import CreateForward, DeleteForward, ListForwards
from foredeck.backend.commands.lifetime import RetireDaemon
from foredeck.backend.errors import Code
from support.deck import eventually
from support.driver import failure


@pytest.fixture
async def line(backend):
    """A forward to a server of the test's own, and both ends of one connection through it."""
    accepted = asyncio.Queue()
    server = await asyncio.start_server(lambda *ends: accepted.put_nowait(ends), "127.0.0.1", 0)
    forward = await backend.call(CreateForward(remote_port=server.sockets[0].getsockname()[1]))
    near, far = await asyncio.open_connection("127.0.0.1", forward.local_port), await accepted.get()
    yield forward, near, far
    for _, writer in (near, far):
        writer.transport.abort()
    server.close()


@pytest.fixture
def held_port():
    """Bound, so that it is no one else's, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


async def counts(backend):
    return (await backend.call(ListForwards())).items[0]


async def test_a_reply_comes_after_a_half_close_and_all_is_counted(backend, line):
    _, (reader, writer), (far_reader, far_writer) = line
    writer.write(data := random.Random(1).randbytes(3_000_000))
    writer.write_eof()
    assert await far_reader.read() == data
    far_writer.write(b"thanks")
    far_writer.close()
    assert await reader.read() == b"thanks"

    async def is_over():
        return not (await counts(backend)).open

    await eventually(is_over)
    after = await counts(backend)
    assert (after.connections, after.failed, after.bytes_sent, after.bytes_received) == (1, 0, len(data), 6)


async def test_it_takes_no_more_than_the_far_end_reads(backend, line):
    _, (_, writer), (far_reader, _) = line
    writer.write(bytes(64 << 20))
    for _ in range(1000):  # Turns of the loop enough to move it all, several times over.
        await asyncio.sleep(0)
    assert (await counts(backend)).bytes_sent < 32 << 20
    writer.write_eof()
    assert len(await far_reader.read()) == 64 << 20


async def test_deleting_ends_its_connections_and_frees_the_host(backend, line):
    forward, (reader, _), _ = line
    assert (await failure(backend.call(RetireDaemon()))).details["sessions"] == [f"port-forward {forward.id}"]
    await backend.call(DeleteForward(port=forward.local_port))
    with pytest.raises(ConnectionResetError):
        await reader.read()
    assert (await failure(backend.call(DeleteForward(port=forward.local_port)))).code == Code.FORWARD_NOT_FOUND
    await backend.call(RetireDaemon())


async def test_a_remote_port_that_refuses_is_counted(backend, held_port):
    forward = await backend.call(CreateForward(remote_port=held_port.getsockname()[1]))
    with pytest.raises(ConnectionResetError):
        reader, _writer = await asyncio.open_connection("127.0.0.1", forward.local_port)
        await reader.read()
    assert (await counts(backend)).failed == 1


async def test_a_port_in_use_and_a_loop_are_refused(backend, held_port):
    port = held_port.getsockname()[1]
    first = await backend.call(CreateForward(remote_port=port))
    taken = CreateForward(local_port=first.local_port, remote_port=port)
    assert (await failure(backend.call(taken))).code == Code.PORT_IN_USE
    held_port.close()
    for remote in (port, first.local_port):
        assert "itself" in (await failure(backend.call(CreateForward(local_port=port, remote_port=remote)))).message
    assert (await backend.call(ListForwards())).total == 1
