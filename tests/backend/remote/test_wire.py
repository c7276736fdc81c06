import asyncio
import os

import pytest

from foredeck.backend.remote.channels import Switchboard
from foredeck.backend.remote.wire import LARGEST_FRAME, Frame, Wire
from support.deck import eventually


def test_noise_between_frames_is_passed_over_however_the_bytes_are_split():
    wire, sent, heard = Wire(*os.pipe()), [Frame(b"a", b"\xf5\0fd inside", 7), Frame(b"b")], []
    for byte in "Willkommen ✓\n".encode() + sent[0].packed() + b"\xf5\0f" + sent[1].packed():
        os.write(wire.outgoing, bytes([byte]))
        wire.fill()
        heard += filter(None, [wire.next_frame()])
    assert heard == sent


def test_a_frame_over_the_limit_ends_the_link_before_it_is_read():
    wire = Wire(*os.pipe())
    os.write(wire.outgoing, Frame(b"a").packed()[:-4] + (LARGEST_FRAME + 1).to_bytes(4))
    with pytest.raises(ConnectionError):
        wire.receive()


async def test_a_channel_that_is_not_read_holds_up_only_its_own_writer(pipes):
    theirs, written = [], []
    near, far = Switchboard(pipes), Switchboard(pipes.far_end, lambda channel, _: theirs.append(channel))
    stuck, other = near.open(b""), near.open(b"")

    async def flood():
        for _ in range(100):
            written.append(await stuck.write(bytes(100_000)))

    flooding = asyncio.create_task(flood())
    await eventually(lambda: len(theirs) == 2)
    await other.write(b"key")
    assert await theirs[1].read() == b"key" and len(written) < 10
    assert sum([len(await theirs[0].read()) for _ in range(100)]) == 10_000_000
    await flooding
    near.drop(), far.drop()


async def test_an_end_that_overruns_the_window_is_dropped(pipes):
    near = Switchboard(pipes)
    near.open(b"")
    await asyncio.to_thread(os.write, pipes.far_end.outgoing, Frame(b"D", bytes(600_000), 1).packed())
    os.write(pipes.far_end.outgoing, Frame(b"D", b"more", 1).packed())
    await eventually(near.dropped.is_set)
